package dev.drover.launcher.commands;

import dev.drover.launcher.program.UsageException;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.Rebase;
import dev.drover.model.api.RebaseResult;
import dev.drover.model.json.Json;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Puts a session's work onto its moved base. */
@Command(
    name = "rebase",
    description =
        "Put a session's work onto its moved base. Print the files that have conflicts, and exit with 1 if those are left to you.")
public final class RebaseCommand implements Callable<Integer> {
  @Mixin private SessionArgument session = new SessionArgument();

  @Option(
      names = "--onto",
      paramLabel = "REF",
      description = "A branch, a tag or a commit (default: the session's target branch).")
  private @Nullable String onto;

  @Option(
      names = "--resolve",
      description = "Have the agent resolve the conflicts, also those of an earlier rebase.")
  private boolean resolve;

  @Option(names = "--abort", description = "Give up the rebase that has conflicts.")
  private boolean abort;

  @Option(names = "--json", description = "Print the result as JSON.")
  private boolean json;

  @Override
  public Integer call() {
    if (abort && (resolve || onto != null)) {
      throw new UsageException(
          "--abort gives a rebase up, so it takes neither --onto nor --resolve.");
    }
    SessionId id = session.id();
    RebaseResult result = session.client().rebase(id, new Rebase(onto, resolve, abort));
    if (json) {
      System.out.println(Json.text(result));
    } else {
      System.err.println(Text.printable(summaryOf(result)));
      result.conflicts().forEach(path -> System.out.println(Text.printable(path)));
      nextStep(id, result).ifPresent(System.err::println);
    }
    return result.conflicts().isEmpty() || result.prompt() != null ? 0 : 1;
  }

  private String summaryOf(RebaseResult result) {
    if (abort) {
      return "Gave up the rebase onto " + result.onto() + ". The work is back where it was.";
    }
    String base = "%s (%.10s)".formatted(result.onto(), result.base());
    if (result.conflicts().isEmpty()) {
      return (result.changed() ? "Rebased onto " : "The work is already on ") + base + ".";
    }
    return result.changed()
        ? "Rebased onto " + base + ", with conflicts in:"
        : "The rebase onto " + base + " still has conflicts in:";
  }

  private static Optional<String> nextStep(SessionId id, RebaseResult result) {
    if (result.prompt() != null) {
      return Optional.of("The agent was asked to resolve them. To watch: drover attach " + id);
    }
    if (!result.conflicts().isEmpty()) {
      return Optional.of(
          "To have the agent resolve them: drover rebase %s --resolve%nTo go back: drover rebase %s --abort"
              .formatted(id, id));
    }
    return Optional.ofNullable(result.kept())
        .map(kept -> "The edits made to resolve it are in the workspace's commit " + kept + ".");
  }
}
