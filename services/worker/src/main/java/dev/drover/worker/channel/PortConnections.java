package dev.drover.worker.channel;

import dev.drover.agent.loop.Loop;
import dev.drover.model.DroverException;
import dev.drover.model.api.ChannelReply;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.channel.Frame;
import dev.drover.platform.channel.FrameStream;
import dev.drover.worker.redact.Secrets;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * The TCP connections to one open port, each on a stream of its own. Used on the session's loop.
 */
final class PortConnections {
  private static final int MAX_CONNECTIONS = 64;

  private final Ports.Port port;
  private final Loop loop;
  private final Function<Throwable, DroverException> explain;
  private final Set<Connection> open = new HashSet<>();
  private boolean closed;

  PortConnections(Ports.Port port, Loop loop, Function<Throwable, DroverException> explain) {
    this.port = port;
    this.loop = loop;
    this.explain = explain;
  }

  /** Any thread may call it. */
  FrameStream.Listener accept(FrameStream stream) {
    return new Connection(stream);
  }

  void close() {
    closed = true;
    List.copyOf(open).forEach(connection -> connection.fail(portClosed()));
    port.close();
  }

  private static DroverException portClosed() {
    return ErrorCode.CHANNEL_CLOSED.exception("The port has been closed.");
  }

  private final class Connection implements FrameStream.Listener {
    private final FrameStream stream;

    /** A mask would damage whatever has a checksum, so a server's bytes pass as they are. */
    private final Pump pump;

    Connection(FrameStream stream) {
      this.stream = stream;
      this.pump = new Pump(stream, loop, () -> Secrets.NONE);
    }

    @Override
    public void onFrame(Frame frame) {
      switch (frame.type()) {
        case HELLO -> connect();
        case CLOSE -> drop();
        default -> pump.take(frame);
      }
    }

    @Override
    public void onRoom() {
      pump.onRoom();
    }

    @Override
    public void onFailure(DroverException why) {
      drop();
    }

    private void connect() {
      if (closed) {
        fail(portClosed());
      } else if (open.size() >= MAX_CONNECTIONS) {
        fail(
            ErrorCode.TOO_MANY_CHANNELS.exception(
                "A port has at most %d connections at once.".formatted(MAX_CONNECTIONS)));
      } else {
        open.add(this);
        port.connect(pump.output())
            .thenCompose(pump::join)
            .whenCompleteAsync(
                (ended, failure) -> {
                  if (failure == null) {
                    endWith(new ChannelReply.Exit(null, false));
                  } else {
                    fail(explain.apply(failure));
                  }
                },
                loop);
      }
    }

    private void fail(DroverException why) {
      endWith(new ChannelReply.Failed(why.code(), String.valueOf(why.getMessage())));
    }

    private void endWith(ChannelReply last) {
      stream.send(Frame.of(last));
      drop();
    }

    private void drop() {
      open.remove(this);
      stream.close();
      pump.close();
    }
  }
}
