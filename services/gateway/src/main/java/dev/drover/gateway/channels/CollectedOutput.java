package dev.drover.gateway.channels;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.drover.model.DroverException;
import dev.drover.model.api.ChannelReply;
import dev.drover.model.api.ExecResult;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.ByteArrayOutputStream;

/** The client of a command whose caller wants one answer. */
final class CollectedOutput implements ChannelClient {
  private static final int MAX_BYTES = 1 << 20;

  private final Promise<ExecResult> result = Promise.promise();
  private final ByteArrayOutputStream stdout = new ByteArrayOutputStream();
  private final ByteArrayOutputStream stderr = new ByteArrayOutputStream();
  private boolean truncated;

  Future<ExecResult> result() {
    return result.future();
  }

  @Override
  public void reply(ChannelReply reply) {
    if (reply instanceof ChannelReply.Exit exit) {
      result.complete(
          new ExecResult(
              requireNonNull(exit.exitCode()),
              stdout.toString(UTF_8),
              stderr.toString(UTF_8),
              truncated,
              exit.timedOut()));
    } else if (reply instanceof ChannelReply.Failed failed) {
      result.fail(new DroverException(failed.code(), failed.message()));
    }
  }

  @Override
  public void output(byte stream, byte[] bytes, Runnable taken) {
    ByteArrayOutputStream into = stream == ChannelReply.STDERR ? stderr : stdout;
    int kept = Math.min(bytes.length, MAX_BYTES - into.size());
    into.write(bytes, 0, kept);
    truncated |= kept < bytes.length;
    taken.run();
  }

  @Override
  public void onRoom() {}
}
