package dev.drover.worker.egress;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetSocket;
import io.vertx.core.streams.ReadStream;
import io.vertx.core.streams.WriteStream;
import java.util.function.UnaryOperator;

/**
 * Copies a stream at its reader's pace, and only while the worker is sure that it owns the session.
 */
final class Pump {
  private final ReadStream<Buffer> from;
  private final WriteStream<Buffer> to;
  private final Gate gate;
  private final UnaryOperator<Buffer> change;
  private final Promise<Void> done = Promise.promise();

  private Pump(
      ReadStream<Buffer> from, WriteStream<Buffer> to, Gate gate, UnaryOperator<Buffer> change) {
    this.from = from;
    this.to = to;
    this.gate = gate;
    this.change = change;
  }

  /** Completes when the source has ended, or either side has failed. It ends neither side. */
  static Future<Void> copy(
      ReadStream<Buffer> from, WriteStream<Buffer> to, Gate gate, UnaryOperator<Buffer> change) {
    Pump pump = new Pump(from, to, gate, change);
    from.exceptionHandler(pump.done::tryFail);
    from.endHandler(end -> pump.done.tryComplete());
    from.handler(pump::onPiece);
    from.resume();
    return pump.done.future();
  }

  /** Copies both ways, and completes when both sockets are closed. */
  static Future<Void> join(NetSocket one, NetSocket other, Gate gate) {
    return Future.join(drain(one, other, gate), drain(other, one, gate)).mapEmpty();
  }

  /** Copies one way, and then closes both sockets. What was written is still delivered. */
  static Future<Void> drain(NetSocket from, NetSocket to, Gate gate) {
    return copy(from, to, gate, UnaryOperator.identity())
        .transform(ended -> Future.join(to.close(), from.close()).mapEmpty());
  }

  private void onPiece(Buffer piece) {
    if (done.future().isComplete()) {
      return;
    }
    if (gate.isOwner()) {
      write(piece);
      return;
    }
    from.pause();
    gate.whenOwner()
        .onFailure(done::tryFail)
        .onSuccess(
            sure -> {
              if (write(piece)) {
                from.resume();
              }
            });
  }

  /** Returns whether there is room for more. */
  private boolean write(Buffer piece) {
    try {
      to.write(change.apply(piece)).onFailure(done::tryFail);
      if (!to.writeQueueFull()) {
        return true;
      }
      from.pause();
      to.drainHandler(
          room -> {
            to.drainHandler(null);
            from.resume();
          });
    } catch (IllegalStateException closed) {
      done.tryFail(closed);
    }
    return false;
  }
}
