package dev.drover.launcher.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.stream.Stream;

/** A real terminal, on a tmux server of its own. */
public final class Tmux implements AutoCloseable {
  private final Machine machine;
  private final String socket;

  public Tmux(Machine machine, Path socket) {
    this.machine = machine;
    this.socket = socket.toString();
  }

  public String run(String... arguments) {
    return machine
        .exec(
            Stream.concat(Stream.of("tmux", "-u", "-S", socket), Stream.of(arguments))
                .toArray(String[]::new))
        .succeeds();
  }

  /** Runs a shell's command in a window of 80 columns, and prints its exit code after it. */
  public void open(Path directory, String command) {
    run(
        "new-session",
        "-d",
        "-x",
        "80",
        "-y",
        "50",
        "-c",
        directory.toString(),
        "trap : INT; " + command + "; echo exit $?; cat");
  }

  /** Each is the name of a key, or else text. */
  public void type(String... keys) {
    run(Stream.concat(Stream.of("send-keys"), Stream.of(keys)).toArray(String[]::new));
  }

  /** With what has scrolled away. */
  public String screen() {
    return run("capture-pane", "-p", "-S", "-").stripTrailing();
  }

  /** With the escape sequences of its colours. */
  public String colours() {
    return run("capture-pane", "-p", "-e", "-S", "-");
  }

  public void expect(String regex) {
    Eventually.patiently().untilAsserted(() -> assertThat(screen()).containsPattern(regex));
  }

  @Override
  public void close() {
    run("kill-server");
  }
}
