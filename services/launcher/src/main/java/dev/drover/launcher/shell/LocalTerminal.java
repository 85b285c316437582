package dev.drover.launcher.shell;

import dev.drover.launcher.chat.Terminals;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.api.ChannelRequest;
import java.io.IOError;
import java.io.IOException;
import java.util.EnumSet;
import org.jline.terminal.Attributes;
import org.jline.terminal.Attributes.ControlChar;
import org.jline.terminal.Attributes.InputFlag;
import org.jline.terminal.Attributes.LocalFlag;
import org.jline.terminal.Attributes.OutputFlag;
import org.jline.terminal.Size;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.utils.Signals;
import org.jspecify.annotations.Nullable;

/** The user's terminal, lent to a remote program. Any exit but SIGKILL restores it. */
public final class LocalTerminal {
  /**
   * Undoes what a full-screen program that was cut off has left: its scrolling region, its screen,
   * colours, a hidden cursor, and the modes of the keys, the mouse, the focus and pasting. The
   * other screen is entered first, as leaving it unentered would move the cursor.
   */
  private static final String RESET_MODES =
      "\033[?1049h\033[r\033[?1049l\033[m\033[?25h\033[?1l\033>\033[>4m"
          + "\033[?1000l\033[?1002l\033[?1003l\033[?1004l\033[?1006l\033[?2004l\r\n";

  private final Terminal terminal;
  private @Nullable Attributes beforeRaw;

  private LocalTerminal(Terminal terminal) {
    this.terminal = terminal;
  }

  /** Changes nothing yet. */
  public static LocalTerminal open() throws IOException {
    if (!Terminals.isInteractive()) {
      throw new UsageException(
          "A shell needs a terminal as its stdin and its stdout. From a script or a pipe, use: drover exec ID -- COMMAND");
    }
    return new LocalTerminal(
        TerminalBuilder.builder()
            .system(true)
            .systemOutput(TerminalBuilder.SystemOutput.SysOut)
            // Only its modes and its size are used, so it need not be of a kind that JLine knows.
            .type("xterm")
            .dumb(false)
            .nativeSignals(false)
            .graphemeCluster(false)
            .build());
  }

  /** A terminal that reports no size, such as a serial line, is taken as 80 by 24. */
  Size size() {
    Size size = terminal.getSize();
    return size.getColumns() > 0 && size.getRows() > 0
        ? Size.of(
            Math.min(size.getColumns(), ChannelRequest.Terminal.MAX_SIZE),
            Math.min(size.getRows(), ChannelRequest.Terminal.MAX_SIZE))
        : Size.of(80, 24);
  }

  void onResize(Runnable listener) {
    Signals.register("WINCH", listener);
  }

  /** From now on, every key is read as it is typed, and every byte is shown as it is written. */
  synchronized void makeRaw() {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> restore(true), "drover-terminal"));
    beforeRaw = terminal.getAttributes();
    Attributes raw = new Attributes(beforeRaw);
    raw.setLocalFlags(
        EnumSet.of(LocalFlag.ICANON, LocalFlag.ECHO, LocalFlag.IEXTEN, LocalFlag.ISIG), false);
    raw.setInputFlags(
        EnumSet.of(
            InputFlag.ICRNL, InputFlag.INLCR, InputFlag.IGNCR, InputFlag.ISTRIP, InputFlag.IXON),
        false);
    raw.setOutputFlag(OutputFlag.OPOST, false);
    raw.setControlChar(ControlChar.VMIN, 1);
    raw.setControlChar(ControlChar.VTIME, 0);
    terminal.setAttributes(raw);
  }

  /**
   * @param cutOff the remote program had no chance to tidy up
   */
  synchronized void restore(boolean cutOff) {
    if (beforeRaw == null) {
      return;
    }
    if (cutOff) {
      System.out.print(RESET_MODES);
      System.out.flush();
    }
    try {
      terminal.setAttributes(beforeRaw);
    } catch (IOError | IllegalStateException gone) {
      // The window has closed, or JLine's own shutdown hook has restored the modes.
    }
    beforeRaw = null;
  }
}
