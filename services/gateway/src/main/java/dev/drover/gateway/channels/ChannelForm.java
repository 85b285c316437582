package dev.drover.gateway.channels;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.model.Incarnation;
import dev.drover.model.api.ChannelRequest;
import dev.drover.model.event.ChannelKind;
import dev.drover.model.event.Payload.ChannelOpened;
import dev.drover.model.event.Screen;
import dev.drover.model.internal.ErrorCode;
import java.time.Duration;
import java.util.regex.Pattern;

/** Checks what a client asks of a channel. Pure. */
final class ChannelForm {
  private static final int MAX_COMMAND_BYTES = 32 * 1024;
  private static final Duration MAX_TIMEOUT = Duration.ofHours(24);
  private static final int MAX_SIZE = ChannelRequest.Terminal.MAX_SIZE;
  private static final int MAX_PORT = 65_535;
  private static final Pattern TERM = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._+-]{0,63}");
  private static final String USUAL_TERM = "xterm-256color";

  private ChannelForm() {}

  /** The event for anything but a connection. */
  static ChannelOpened eventFor(
      ChannelRequest.Opening asked, String id, Caller caller, Incarnation gateway) {
    String by = caller.name();
    if (asked instanceof ChannelRequest.Exec exec) {
      String command = checkCommand(exec.command());
      Duration timeout = exec.timeout() == null ? null : checkTimeout(exec.timeout());
      return new ChannelOpened(
          id, ChannelKind.EXEC, by, command, timeout, null, null, false, gateway);
    }
    if (asked instanceof ChannelRequest.Terminal terminal) {
      String command = terminal.command() == null ? null : checkCommand(terminal.command());
      return new ChannelOpened(
          id, ChannelKind.TERMINAL, by, command, null, screenOf(terminal), null, false, gateway);
    }
    int port = checkPort(((ChannelRequest.Port) asked).port());
    return new ChannelOpened(
        id, ChannelKind.PORT, by, null, null, null, port, caller.isAdmin(), gateway);
  }

  static void checkSize(int columns, int rows) {
    if (Math.min(columns, rows) < 1 || Math.max(columns, rows) > MAX_SIZE) {
      throw Problem.invalid("A terminal has 1 to %d 'columns' and 'rows'.".formatted(MAX_SIZE));
    }
  }

  private static Screen screenOf(ChannelRequest.Terminal terminal) {
    checkSize(terminal.columns(), terminal.rows());
    String term = requireNonNullElse(terminal.term(), USUAL_TERM);
    if (!TERM.matcher(term).matches()) {
      throw Problem.invalid("'term' names a kind of terminal, such as " + USUAL_TERM + ".");
    }
    return new Screen(terminal.columns(), terminal.rows(), term);
  }

  private static int checkPort(int port) {
    if (port < 1 || port > MAX_PORT) {
      throw Problem.invalid("'port' is a number from 1 to " + MAX_PORT + ".");
    }
    return port;
  }

  private static String checkCommand(String command) {
    if (command.isBlank()) {
      throw Problem.invalid("'command' is empty.");
    }
    if (command.indexOf(0) >= 0) {
      throw Problem.invalid("'command' cannot hold a NUL character.");
    }
    if (command.getBytes(UTF_8).length > MAX_COMMAND_BYTES) {
      throw ErrorCode.TOO_LARGE.exception(
          "'command' takes at most 32 KiB. Send a longer script as the input of 'sh'.");
    }
    return command;
  }

  private static Duration checkTimeout(Duration timeout) {
    if (timeout.isNegative() || timeout.isZero() || timeout.compareTo(MAX_TIMEOUT) > 0) {
      throw Problem.invalid("'timeout' is more than 0, and at most 24h.");
    }
    return timeout;
  }
}
