package dev.drover.load.peers;

import dev.drover.load.rig.Lab;
import dev.drover.load.stream.Channel;
import dev.drover.load.stream.Load;
import dev.drover.load.stream.Stencil;
import io.nats.client.Connection;
import io.nats.client.Dispatcher;
import io.nats.client.ErrorListener;
import io.nats.client.JetStreamApiException;
import io.nats.client.Nats;
import io.nats.client.Options;
import io.nats.client.PushSubscribeOptions;
import io.nats.client.api.PublishAck;
import io.nats.client.api.StorageType;
import io.nats.client.api.StreamConfiguration;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/**
 * A stream in NATS JetStream's file store. It is replayed by an ordered consumer, the fastest kind:
 * it is pushed to, acknowledges nothing, and keeps its state in memory.
 */
public final class JetStream {
  private static final String SUBJECT = "events";
  private static final int MAX_UNACKNOWLEDGED = 2000;

  private final Connection nats;

  public JetStream(Lab lab) throws IOException, InterruptedException, JetStreamApiException {
    int port = Lab.freePort();
    lab.start(
            Map.of(),
            List.of("nats-server", "-js", "-sd", "nats", "-a", Lab.LOOPBACK, "-p", "" + port))
        .awaitLine("Server is ready");
    nats =
        lab.own(
            Nats.connect(
                Options.builder()
                    .server("nats://" + Lab.LOOPBACK + ":" + port)
                    .bufferSize(1 << 20)
                    .errorListener(new ErrorListener() {})
                    .build()));
    nats.jetStreamManagement()
        .addStream(
            StreamConfiguration.builder()
                .name(SUBJECT)
                .subjects(SUBJECT)
                .storageType(StorageType.File)
                .build());
  }

  /** Blocks until the stream has the load. */
  public void fill(Load load, Stencil event) throws IOException {
    var stream = nats.jetStream();
    Queue<CompletableFuture<PublishAck>> pending = new ArrayDeque<>();
    event.play(
        load,
        value -> {
          if (pending.size() == MAX_UNACKNOWLEDGED) {
            pending.remove().join();
          }
          pending.add(stream.publishAsync(SUBJECT, value));
        });
    pending.forEach(CompletableFuture::join);
  }

  /** Feeds the channel with the whole stream, until the result is run. */
  public Runnable replay(Channel channel) throws IOException, JetStreamApiException {
    Dispatcher dispatcher = nats.createDispatcher();
    dispatcher.setPendingLimits(0, 0);
    nats.jetStream()
        .subscribe(
            SUBJECT,
            dispatcher,
            message -> channel.onJson(message.getData()),
            false,
            PushSubscribeOptions.builder().ordered(true).build());
    return () -> nats.closeDispatcher(dispatcher);
  }
}
