package dev.drover.agent.process;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a process ended: with a code, or by a signal such as {@code SIGTERM}. The portable engine
 * cannot see signals, and gives 128 plus the signal's number as the code.
 *
 * @param timedOut it was ended for running past its launch's timeout
 */
public record Exit(@Nullable Integer code, @Nullable String signal, boolean timedOut) {
  /** In the order of their numbers on Linux. */
  private static final List<String> SIGNALS =
      List.of(
          "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2",
          "PIPE", "ALRM", "TERM");

  static Exit bySignal(int number) {
    String name = number <= SIGNALS.size() ? SIGNALS.get(number - 1) : String.valueOf(number);
    return new Exit(null, "SIG" + name, false);
  }

  /** As a shell gives it: the code, or 128 plus the signal's number. */
  public int shellCode() {
    if (code != null) {
      return code;
    }
    String name = requireNonNull(signal).substring("SIG".length());
    return 128 + (SIGNALS.contains(name) ? SIGNALS.indexOf(name) + 1 : Integer.parseInt(name));
  }

  public boolean succeeded() {
    return code != null && code == 0 && !timedOut;
  }

  /** Completes a sentence that begins with the process's name. */
  public String describe() {
    return signal != null ? "was ended by " + signal : "exited with code " + code;
  }
}
