package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Machine;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The chat in a real terminal, which tmux provides. */
@Tag("tools")
class TerminalIT {
  @AutoClose private Machine machine;
  private String socket;

  private String tmux(String... arguments) {
    return machine
        .exec(
            Stream.concat(Stream.of("tmux", "-u", "-S", socket), Stream.of(arguments))
                .toArray(String[]::new))
        .succeeds();
  }

  private void open(Path directory, String arguments) {
    machine = new Machine(directory).set("SHELL", "/bin/sh");
    socket = directory.resolve("tmux").toString();
    String command = "trap : INT; '%s' %s; echo exit $?; cat".formatted(Machine.DROVER, arguments);
    tmux("new-session", "-d", "-x", "120", "-y", "60", command);
  }

  @AfterEach
  void closeTheTerminal() {
    tmux("kill-server");
  }

  private void expect(String regex) {
    Eventually.patiently()
        .untilAsserted(
            () -> assertThat(tmux("capture-pane", "-p").stripTrailing()).containsPattern(regex));
  }

  @Test
  void approvalsAreAskedInPlaceAndCtrlCInterruptsTheTurnButNotTheServer(@TempDir Path directory) {
    open(directory, "run demo");
    expect("Ctrl-D leaves.\n>$");
    tmux("send-keys", "first", "Enter");
    expect("Allow Edit drover-demo.md\n(  .*\n)+.*a reason to refuse:$");
    tmux("send-keys", "y", "Enter");
    expect("That was the demo.\n>$");

    // Several times, as a Ctrl-C that is reported twice leaves the chat, and only in a race.
    for (int round = 0; round < 12; round++) {
      tmux("send-keys", "again", "Enter");
      expect("a reason to refuse:$");
      tmux("send-keys", "C-c");
      expect("The turn was interrupted.\n>$");
    }
    tmux("send-keys", "C-d");
    expect("To go on: drover attach s_\\w+\nexit 0$");
    assertThat(machine.work.resolve("drover-demo.md")).hasContent("- first");
    assertThat(machine.drover("sessions").succeeds()).contains("idle");
  }

  @Test
  void aSecretIsNeverShown(@TempDir Path directory) {
    open(directory, "run demo show form");
    expect("your answer:$");
    tmux("send-keys", "ada", "Enter");
    expect("not shown.:$");
    tmux("send-keys", "hunter2", "Enter");
    expect("from the list:$");
    tmux("send-keys", "Up");
    expect("from the list: ada$");
    tmux("send-keys", "C-u", "1", "Enter");
    expect("Enter to skip:$");
    tmux("send-keys", "Enter");
    expect("with a token of 7 characters.\n.*\nexit 0$");
    assertThat(tmux("capture-pane", "-p")).contains("[secret]").doesNotContain("hunter2");
  }

  @Test
  void ctrlCOnDispatchSaysThatTheTaskGoesOn(@TempDir Path directory) {
    open(directory, "dispatch --agent demo --approvals ask hello");
    expect("runs on demo.$");
    Eventually.patiently()
        .until(
            () ->
                machine.drover("sessions").succeeds().matches("(?s).*waiting.*\\(task\\) hello.*"));
    tmux("send-keys", "C-c");
    expect("The task goes on. To end it: drover task --cancel s_\\w+\nexit 130$");
  }
}
