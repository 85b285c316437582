package dev.drover.launcher.shell;

import static java.util.Objects.requireNonNullElse;

import dev.drover.client.SessionChannel;
import dev.drover.model.DroverException;
import dev.drover.model.api.ChannelRequest;
import dev.drover.model.internal.ErrorCode;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Set;
import org.jline.terminal.Size;
import org.jspecify.annotations.Nullable;

/** Joins the user's terminal to one in a session. */
public final class RemoteShell {
  /** Debian's ncurses-base describes these. A sandbox is unlikely to know xterm-kitty, say. */
  private static final Set<String> COMMON_TERMS =
      Set.of(
          "dumb",
          "linux",
          "screen",
          "screen-256color",
          "tmux",
          "tmux-256color",
          "vt100",
          "vt220",
          "xterm");

  /** Exit codes above this stand for a signal. */
  private static final int SIGNALLED = 128;

  private final LocalTerminal local;
  private final SessionChannel remote;
  private volatile boolean left;

  public RemoteShell(LocalTerminal local, SessionChannel remote) {
    this.local = local;
    this.remote = remote;
  }

  /** Asks for a terminal like the user's. */
  public static ChannelRequest.Terminal request(LocalTerminal local, @Nullable String command) {
    Size size = local.size();
    String term = requireNonNullElse(System.getenv("TERM"), "");
    return new ChannelRequest.Terminal(
        size.getColumns(), size.getRows(), COMMON_TERMS.contains(term) ? term : null, command);
  }

  /** Returns the exit code of the remote program, with the user's terminal as it was. */
  public int run() {
    local.makeRaw();
    local.onResize(this::sendSize);
    // The window may have changed while the session was waking.
    sendSize();
    Thread keyboard = StdinThread.start(this::passKeys, remote::close);
    boolean cutOff = true;
    try {
      OutputStream screen = new FileOutputStream(FileDescriptor.out);
      int code = requireNonNullElse(remote.transferTo(screen, screen).exitCode(), 1);
      cutOff = code > SIGNALLED;
      return code;
    } catch (IOException e) {
      throw ErrorCode.INTERRUPTED.exception("This terminal has closed.", e);
    } catch (DroverException e) {
      throw left
          ? ErrorCode.INTERRUPTED.exception("You left the terminal, so its programs are ended.", e)
          : e;
    } finally {
      local.restore(cutOff);
      keyboard.interrupt();
    }
  }

  private synchronized void sendSize() {
    Size size = local.size();
    remote.resize(size.getColumns(), size.getRows());
  }

  private void passKeys(InputStream stdin) throws IOException {
    LeaveKeys leave = new LeaveKeys();
    byte[] keys = new byte[ChannelRequest.MAX_INPUT_BYTES];
    while (!leave.wereTyped()) {
      int read = stdin.read(keys);
      if (read < 0) {
        break;
      }
      byte[] passed = leave.filter(keys, read);
      remote.write(passed, 0, passed.length);
    }
    left = true;
    remote.close();
  }
}
