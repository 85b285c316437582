package dev.drover.launcher.pull;

import dev.drover.client.DroverClient;
import dev.drover.launcher.chat.Terminals;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.UserInput;
import dev.drover.launcher.local.SearchPath;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.PullOptions;
import dev.drover.model.api.SessionWork;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Lineage;
import dev.drover.modules.BuiltIns;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jline.utils.Signals;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Brings a session's work, and its conversation, to this machine. */
@Command(
    name = "pull",
    description =
        "Bring a session's commits and uncommitted work into this checkout, with no push.")
public final class PullCommand implements Callable<Integer> {
  @Parameters(paramLabel = "ID", description = "The session's id, or a unique start of it.")
  private String session = "";

  @Option(
      names = "--worktree",
      paramLabel = "PATH",
      description = "Into a new worktree there, or the one that an earlier pull made.")
  private @Nullable Path worktree;

  @Option(
      names = "--branch",
      paramLabel = "NAME",
      description = "Check out a new branch for the commits, and leave yours where it is.")
  private @Nullable String branch;

  @Option(
      names = "--resume",
      description = "Also go on with the conversation, in the agent's plain CLI.")
  private boolean resume;

  @Option(
      names = "--print",
      description = "With --resume, print the CLI's command instead of starting it.")
  private boolean print;

  @Option(
      names = "--trust-settings",
      description = "With --resume, do not ask about hooks and other settings that have changed.")
  private boolean trustSettings;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() throws InterruptedException {
    if ((print || trustSettings) && !resume) {
      throw new UsageException("--print and --trust-settings need --resume.");
    }
    DroverClient client = gatewayOptions.client();
    SessionId id = gatewayOptions.session(session);
    Lineage original = client.session(id).forkedFrom();
    UserMachine user = UserMachine.current(gatewayOptions);
    Optional<PullRun.Resumption> next =
        new PullRun(
                user,
                BuiltIns.nativeClis(user.environment()),
                System.err::println,
                () -> trustSettings || UserInput.confirms("Resume with these settings?"))
            .run(
                new Pull.Request(
                    id, original == null ? null : original.session(), worktree, branch, resume),
                sourceOf(client, id));
    return next.isEmpty() ? 0 : resume(next.get(), user.environment());
  }

  private static WorkSource sourceOf(DroverClient client, SessionId id) {
    return new WorkSource() {
      @Override
      public SessionWork ask(PullOptions options) {
        return client.pull(id, options);
      }

      @Override
      public void download(Blob blob, Path file) {
        client.download(blob, file);
      }
    };
  }

  private int resume(PullRun.Resumption next, Map<String, String> environment)
      throws InterruptedException {
    String name = next.command().get(0);
    Optional<Path> program =
        SearchPath.find(name, environment, file -> !Links.passesThrough(file, next.top()));
    if (print || !Terminals.isInteractive() || program.isEmpty()) {
      System.err.println(
          program.isPresent()
              ? "To go on with the conversation:"
              : "'%s' is not on your PATH, outside this checkout. Once it is:".formatted(name));
      System.out.println(Text.printable(next.asShellLine()));
      return 0;
    }
    List<String> command = new ArrayList<>(next.command());
    command.set(0, program.get().toString());
    ProcessBuilder cli =
        new ProcessBuilder(command).directory(next.directory().toFile()).inheritIO();
    cli.environment().put("PWD", next.directory().toString());
    // The terminal sends Ctrl-C to both processes, and it is for the CLI.
    Signals.register("INT", () -> {});
    try {
      return cli.start().waitFor();
    } catch (IOException e) {
      throw Disk.failure("start", program.get(), e);
    }
  }
}
