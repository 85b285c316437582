package dev.drover.worker.check;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.process.Child;
import dev.drover.agent.process.Exit;
import dev.drover.agent.process.Launch;
import dev.drover.model.Durations;
import dev.drover.model.event.Check;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Verify;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.agents.KeyVariables;
import dev.drover.worker.workspace.copy.PreparedCopy;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.publish.PathList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One run of a session's check, from the protected paths to the verdict. */
public final class CheckRun {
  /** One pipe keeps the two streams in the order in which they were printed. */
  private static final List<String> SHELL = List.of("sh", "-c", "exec sh -c \"$0\" 2>&1");

  private final PreparedCopy workspace;
  private final Verify verify;
  private final AgentDescriptor agent;
  private final CompletableFuture<Void> cancelled;
  private final Consumer<Payload> events;
  private volatile boolean leftFiles;

  /** The command gets none of the {@code agent}'s keys. {@code events} is called on any thread. */
  public CheckRun(
      PreparedCopy workspace,
      Verify verify,
      AgentDescriptor agent,
      CompletableFuture<Void> cancelled,
      Consumer<Payload> events) {
    this.workspace = workspace;
    this.verify = verify;
    this.agent = agent;
    this.cancelled = cancelled;
    this.events = events;
  }

  /**
   * Returns once every process of the check is gone. Throws if it is cancelled, or cannot be run.
   *
   * @param agentRests the agent has no work in the background, so new files are the check's
   */
  public Check run(boolean agentRests) {
    workspace.commands().begin("running the check");
    ProtectedFiles guarded = new ProtectedFiles(workspace, verify.protect());
    Map<String, String> byAgent = guarded.changes();
    if (!byAgent.isEmpty()) {
      return tampered("Protected paths have changed, so the check was not run", byAgent, null, "");
    }
    // In a person's own directory, a new file may be theirs.
    boolean isOurs = workspace.metadata().isOurs();
    leftFiles = isOurs && !agentRests;
    Check verdict =
        isOurs && agentRests
            ? Leftovers.removingAfter(
                this::runCommand,
                workspace,
                warning -> {
                  leftFiles = true;
                  events.accept(warning);
                })
            : runCommand();
    Map<String, String> byCheck = guarded.changesByCheck();
    throwIfCancelled();
    return byCheck.isEmpty()
        ? verdict.withUnmatched(guarded.unmatched())
        : tampered(
            "Protected paths changed while the check ran",
            byCheck,
            verdict.exitCode(),
            verdict.output());
  }

  /** Whether what the command wrote has become part of the session's work. */
  public boolean hasLeftFiles() {
    return leftFiles;
  }

  private Check runCommand() {
    throwIfCancelled();
    CommandRunner commands = workspace.commands();
    CheckLog log = new CheckLog(commands.secrets(), events);
    Launch launch =
        Launch.of(SHELL)
            .withArguments(List.of(verify.command()))
            .in(workspace.directory())
            .withEnvironment(KeyVariables.withoutKeys(commands.environment(), agent))
            .withTimeout(verify.timeoutOrDefault());
    Child child = commands.startLimited(launch, (channel, bytes) -> log.write(bytes));
    child.closeInput();
    cancelled.thenRun(child::terminate);
    child.gone().join();
    Exit exit = child.exit().join();
    String output = log.close();
    if (exit.timedOut()) {
      return Check.failed(
          "The check ran past its timeout of " + Durations.format(verify.timeoutOrDefault()) + ".",
          output);
    }
    return exit.code() == null
        ? Check.failed("The check " + exit.describe() + ".", output)
        : Check.exited(exit.code(), output);
  }

  private static Check tampered(
      String finding, Map<String, String> changes, @Nullable Integer exitCode, String output) {
    String described =
        changes.values().stream()
            .distinct()
            .sorted()
            .map(
                how ->
                    how
                        + " "
                        + PathList.of(
                            changes.keySet().stream()
                                .filter(path -> how.equals(changes.get(path)))
                                .toList()))
            .collect(Collectors.joining("; "));
    return new Check(
        Check.Status.FAILED,
        exitCode,
        output,
        finding + ": " + described + ".",
        changes.keySet().stream().limit(Check.MAX_CHANGED).map(FileNames::display).toList(),
        List.of());
  }

  private void throwIfCancelled() {
    if (cancelled.isDone()) {
      throw CommandRunner.interrupted();
    }
  }
}
