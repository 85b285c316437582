package dev.drover.gateway.face.remoteagent;

import dev.drover.gateway.api.Problem;
import dev.drover.gateway.face.grpc.Rpc;
import dev.drover.gateway.stream.Outlet;
import dev.drover.model.api.ExecResult;
import dev.drover.proto.remoteagent.MediaChunk;
import dev.drover.proto.remoteagent.MessagePriority;
import dev.drover.proto.remoteagent.ServerMessage;
import dev.drover.proto.remoteagent.SessionEvent;
import io.vertx.core.Future;
import java.util.function.Supplier;

/** Writes a stream's messages, in order, each with the client's latest correlation id. */
final class ReplyWriter {
  private final Rpc<?> rpc;
  private String correlation = "";

  /**
   * Completes when every message so far is written. Only a file that is being read makes any wait.
   */
  private Future<?> written = Future.succeededFuture();

  ReplyWriter(Rpc<?> rpc) {
    this.rpc = rpc;
  }

  void correlateWith(String id) {
    if (!id.isEmpty()) {
      correlation = id;
    }
  }

  void output(String text) {
    send(message().setOutput(text).build());
  }

  /** Output that the client should raise a notification for. */
  void ask(String text) {
    send(message().setOutput(text).setPriority(MessagePriority.NOTIFY).build());
  }

  void error(String text) {
    send(message().setError(text).build());
  }

  /** A script always gets an output, which may be empty, so that its client sees it end. */
  void result(ExecResult script) {
    output(script.stdout());
    if (!script.stderr().isEmpty()) {
      error(script.stderr());
    }
    if (script.truncated()) {
      error("The script printed more than 1 MiB, and the rest is left out.");
    }
    if (script.timedOut()) {
      error("The script ran for too long, and was ended.");
    } else if (script.exitCode() != 0) {
      error("The script exited with code " + script.exitCode() + ".");
    }
  }

  void event(SessionEvent.Kind kind, String text) {
    send(message().setEvent(SessionEvent.newBuilder().setKind(kind).setMessage(text)).build());
  }

  /** The file is read once the messages before it are written, and the connection has room. */
  void media(Supplier<Future<MediaChunk>> file) {
    ServerMessage.Builder message = message();
    written =
        written
            .compose(earlier -> Future.<Void>future(room -> whenFree(room::complete)))
            .compose(room -> file.get())
            .transform(
                read -> {
                  rpc.send(
                      (read.succeeded()
                              ? message.setMedia(read.result())
                              : message.setError(Problem.of(read.cause()).detail()))
                          .build());
                  return Future.succeededFuture();
                });
  }

  Future<?> written() {
    return written;
  }

  /** The connection's own, which also counts as full while messages wait for a file. */
  Outlet outlet() {
    return new Outlet() {
      @Override
      public boolean isFull() {
        return !written.isComplete() || rpc.outlet().isFull();
      }

      @Override
      public void whenDrained(Runnable task) {
        written.onComplete(done -> whenFree(task));
      }
    };
  }

  private void whenFree(Runnable task) {
    if (rpc.outlet().isFull()) {
      rpc.outlet().whenDrained(task);
    } else {
      task.run();
    }
  }

  private void send(ServerMessage message) {
    if (written.isComplete()) {
      rpc.send(message);
    } else {
      written = written.andThen(earlier -> rpc.send(message));
    }
  }

  private ServerMessage.Builder message() {
    return ServerMessage.newBuilder()
        .setPriority(MessagePriority.NORMAL)
        .setCorrelationId(correlation);
  }
}
