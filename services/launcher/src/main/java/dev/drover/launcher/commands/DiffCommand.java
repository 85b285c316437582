package dev.drover.launcher.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.client.DroverClient;
import dev.drover.launcher.chat.Terminals;
import dev.drover.launcher.chat.TurnNames;
import dev.drover.launcher.chat.text.DiffColours;
import dev.drover.launcher.chat.text.DiffStat;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.DiffScope;
import dev.drover.model.api.WorkspaceChanges;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.InputStreamReader;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints a session's changes. */
@Command(
    name = "diff",
    description = "Print what a session has changed, as a patch that 'git apply' takes.")
public final class DiffCommand implements Callable<Integer> {
  private static final String NOTE = "# ";
  private static final Pattern NEW_LFS_POINTER = Pattern.compile("\\+oid sha256:[0-9a-f]{64}");

  @Mixin private SessionArgument session = new SessionArgument();

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "PATH",
      description = "Only this file or directory, as the patch names it.")
  private @Nullable String path;

  @Option(
      names = "--turn",
      paramLabel = "TURN",
      description = "Only what this turn changed: a number from 1, or an id from 'drover turns'.")
  private @Nullable String turn;

  @Option(
      names = "--base",
      paramLabel = "BASE",
      description =
          "first (the default): the commit that the session began at. current: where its work now branches from its target. start: the files that a fork began with.")
  private DiffScope.@Nullable Base base;

  @Option(names = "--stat", description = "List the files, with their added and removed lines.")
  private boolean stat;

  @Option(
      names = "--side",
      paramLabel = "SIDE",
      description = "Print the changed file PATH itself. old: before the change. new: after it.")
  private DiffScope.@Nullable Side side;

  @Override
  public Integer call() {
    if (side != null && (path == null || stat)) {
      throw new UsageException("--side prints one file. Give its PATH, and no --stat.");
    }
    DroverClient client = session.client();
    SessionId id = session.id();
    DiffScope scope =
        new DiffScope(
            turn == null ? null : TurnNames.find(client, id, turn, "--turn"),
            path,
            Objects.requireNonNullElse(base, DiffScope.Base.FIRST));
    if (side != null) {
      FilePrinter.print(client.content(id, scope, side));
      return 0;
    }
    if (stat) {
      WorkspaceChanges changes = client.changes(id, scope);
      DiffStat.linesOf(changes).forEach(System.out::println);
      tellOfBases(changes);
      return 0;
    }
    byte[] patch = client.diff(id, scope);
    if (Terminals.hasColour()) {
      DiffColours.of(new String(patch, UTF_8)).forEach(line -> System.out.println(line.painted()));
    } else {
      FilePrinter.print(patch);
    }
    if (patch.length == 0 && path != null) {
      System.err.println("Nothing at that path has changed. --stat lists the files that have.");
    }
    repeatNotes(patch);
    tellOfLfs(patch);
    if (turn == null && base == null) {
      try {
        tellOfBases(client.changes(id, scope));
      } catch (DroverException cannotTell) {
        // The patch is whole. An earlier release, for one, knows no current base.
      }
    }
    return 0;
  }

  private void tellOfBases(WorkspaceChanges changes) {
    if (turn == null
        && base == null
        && !Objects.equals(changes.firstBase(), changes.currentBase())) {
      System.err.printf(
          "This diff is against %s, where the session began. Its work now branches from %s, so the diff may hold the work of others. Add --base current to leave that out.%n",
          nameOf(changes.firstBase()), nameOf(changes.currentBase()));
    }
  }

  /** The lines above a patch name the files that it lacks. Who pipes it to git must see them. */
  private static void repeatNotes(byte[] patch) {
    linesOf(patch)
        .takeWhile(line -> line.startsWith(NOTE))
        .forEach(line -> System.err.println(Text.printable(line.substring(NOTE.length()))));
  }

  /** Git-lfs would look for the content in the middle of {@code git apply}, and fail there. */
  private static void tellOfLfs(byte[] patch) {
    if (linesOf(patch).anyMatch(NEW_LFS_POINTER.asMatchPredicate())) {
      System.err.println(
          "This patch has LFS pointers, and not their content. Apply it with GIT_LFS_SKIP_SMUDGE=1, or use 'drover publish', which sends the content.");
    }
  }

  private static Stream<String> linesOf(byte[] patch) {
    return new BufferedReader(new InputStreamReader(new ByteArrayInputStream(patch), UTF_8))
        .lines();
  }

  private static String nameOf(@Nullable String commit) {
    return commit == null ? "an empty repository" : commit.substring(0, 10);
  }
}
