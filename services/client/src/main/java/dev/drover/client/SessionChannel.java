package dev.drover.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.DroverException;
import dev.drover.model.api.ChannelReply;
import dev.drover.model.api.ChannelRequest;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/**
 * A command, a terminal, a held port or a connection to a port, open in a session's sandbox.
 *
 * <pre>{@code
 * try (SessionChannel make = drover.open(id, new ChannelRequest.Exec("make", null), why -> {})) {
 *   make.closeInput();
 *   Integer code = make.transferTo(System.out, System.err).exitCode();
 * }
 * }</pre>
 *
 * <p>One thread reads the output, and any thread may call the other methods. Little is buffered
 * either way: a write blocks while the other side does not read, and the other side blocks while
 * nobody reads here. So send a large input from a thread of its own. A channel does not outlive its
 * connection, and is never opened again unasked.
 */
public final class SessionChannel implements AutoCloseable {
  private final ChannelSocket socket;

  private SessionChannel(ChannelSocket socket) {
    this.socket = socket;
  }

  static SessionChannel open(
      ChannelSocket socket, ChannelRequest.Opening request, Consumer<String> onWait) {
    SessionChannel channel = new SessionChannel(socket);
    try {
      channel.send(request);
      while (socket.peek() instanceof ChannelSocket.Reply frame
          && !(frame.reply() instanceof ChannelReply.Exit)) {
        socket.next();
        if (!(unlessFailed(frame.reply()) instanceof ChannelReply.Waiting waiting)) {
          break;
        }
        onWait.accept(waiting.reason());
      }
      return channel;
    } catch (RuntimeException e) {
      socket.close();
      throw e;
    }
  }

  /**
   * Blocks until the bytes are on their way. Returns false if the channel has ended, and {@link
   * #transferTo} then says how.
   */
  public boolean write(byte[] bytes, int offset, int length) {
    for (int sent = 0; sent < length; sent += ChannelRequest.MAX_INPUT_BYTES) {
      int size = Math.min(length - sent, ChannelRequest.MAX_INPUT_BYTES);
      if (!socket.send(ByteBuffer.wrap(bytes, offset + sent, size))) {
        return false;
      }
    }
    return true;
  }

  /**
   * Writes what the stream gives, as it comes, until either has ended. Then it closes the input.
   *
   * @throws IOException only if the stream does
   */
  public void transferFrom(InputStream input) throws IOException {
    byte[] buffer = new byte[ChannelRequest.MAX_INPUT_BYTES];
    int read = input.read(buffer);
    while (read >= 0 && write(buffer, 0, read)) {
      read = input.read(buffer);
    }
    closeInput();
  }

  /** No more input follows. The output goes on. */
  public void closeInput() {
    send(new ChannelRequest.Eof());
  }

  /** For a terminal. */
  public void resize(int columns, int rows) {
    send(new ChannelRequest.Resize(columns, rows));
  }

  /**
   * Copies and flushes the output as it comes, until the channel ends. Only a command has a {@code
   * stderr}. A held port has no output, so this waits for as long as it is held.
   *
   * @throws DroverException if the channel was cut short: with the gateway's reason, with {@code
   *     unreachable} if the connection was lost, or with {@code interrupted} after {@link #close}
   * @throws IOException only if one of the streams does
   */
  public ChannelReply.Exit transferTo(OutputStream stdout, OutputStream stderr) throws IOException {
    while (true) {
      ChannelSocket.Frame frame = socket.next();
      if (frame instanceof ChannelSocket.Output output) {
        OutputStream target = output.stream() == ChannelReply.STDERR ? stderr : stdout;
        target.write(output.bytes());
        target.flush();
      } else if (frame instanceof ChannelSocket.Reply text
          && unlessFailed(text.reply()) instanceof ChannelReply.Exit exit) {
        socket.close();
        return exit;
      }
    }
  }

  /** Ends what runs in the channel, and frees the threads that wait in it. It does not block. */
  @Override
  public void close() {
    socket.close();
  }

  private void send(ChannelRequest request) {
    socket.send(new String(Json.bytes(request), UTF_8));
  }

  private static ChannelReply unlessFailed(ChannelReply reply) {
    if (reply instanceof ChannelReply.Failed failed) {
      throw new DroverException(failed.code(), failed.message());
    }
    return reply;
  }
}
