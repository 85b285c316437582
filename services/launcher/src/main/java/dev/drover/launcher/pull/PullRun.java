package dev.drover.launcher.pull;

import dev.drover.agent.internal.NativeCli;
import dev.drover.launcher.local.ShellWords;
import dev.drover.model.internal.ErrorCode;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** What {@code drover pull} does once it has its arguments and its session. */
final class PullRun {
  private final UserMachine user;
  private final List<NativeCli> clis;
  private final Consumer<String> tell;
  private final BooleanSupplier approves;

  /** The command with which the plain CLI goes on, and where to run it. */
  record Resumption(Path top, Path directory, List<String> command) {
    String asShellLine() {
      return ShellWords.line(List.of("cd", directory.toString()))
          + " && "
          + ShellWords.line(command);
    }
  }

  /**
   * @param tell gets text that is safe for a terminal
   * @param approves whether to resume with the settings that have just been listed
   */
  PullRun(UserMachine user, List<NativeCli> clis, Consumer<String> tell, BooleanSupplier approves) {
    this.user = user;
    this.clis = clis;
    this.tell = tell;
    this.approves = approves;
  }

  /** Empty unless the request asks for the conversation. */
  Optional<Resumption> run(Pull.Request request, WorkSource source) {
    try (Pull pull = Pull.prepare(user, request, source)) {
      if (!request.conversation()) {
        applyAndListSettings(pull);
        return Optional.empty();
      }
      try (PulledConversation conversation =
          PulledConversation.receive(pull.work(), pull.checkout(), source, clis)) {
        conversation.checkReplaceable(pull.refs());
        Set<String> settings = applyAndListSettings(pull);
        if (!settings.isEmpty() && !approves.getAsBoolean()) {
          throw ErrorCode.APPROVAL_REQUIRED.exception(
              "The files are pulled, but the conversation is not. Read those settings, and then pull again with --resume --trust-settings.");
        }
        conversation.write(pull.refs());
        pull.approveSettings(settings);
        return Optional.of(
            new Resumption(
                pull.checkout().top(), conversation.directory(), conversation.command()));
      }
    }
  }

  /** Returns those that have changed. None is left out of the list, however long it is. */
  private Set<String> applyAndListSettings(Pull pull) {
    tell.accept(pull.apply().text());
    Set<String> settings = pull.changedSettings(clis);
    if (!settings.isEmpty()) {
      tell.accept(
          "The session has changed settings that can make an agent's CLI run programs here, as hooks and MCP servers do:"
              + Names.all(settings));
    }
    return settings;
  }
}
