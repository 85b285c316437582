package dev.drover.worker.workspace;

import dev.drover.model.Ids;
import dev.drover.model.Text;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.internal.ErrorCode;
import dev.drover.worker.workspace.git.CommandRunner;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Runs a workspace's set-up command, and shows it to users as a tool call. */
final class SetUpCommand {
  private SetUpCommand() {}

  /** Throws {@code setup_failed} unless the command succeeds. */
  static void run(
      CommandRunner commands, String command, Path directory, Consumer<Payload> events) {
    commands.begin("running the set-up command");
    String call = "c_" + Ids.random();
    events.accept(new ToolStarted(call, "Set-up", "execute", command, null, null));
    boolean succeeded = false;
    try {
      CommandRunner.Result result = commands.runLimited(command, directory);
      if (!result.tail().isEmpty()) {
        events.accept(new ToolOutput(call, result.tail()));
      }
      succeeded = result.exit().succeeded();
      if (!succeeded) {
        throw ErrorCode.SETUP_FAILED.exception(
            "The set-up command %s. The next prompt tries it again. Its last line: %s"
                .formatted(
                    result.exit().describe(),
                    Text.oneLine(
                        result.tail().strip().lines().reduce("none", (earlier, later) -> later),
                        300)));
      }
    } finally {
      events.accept(new ToolCompleted(call, succeeded ? "succeeded" : "failed"));
    }
  }
}
