package dev.drover.gateway.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.log.GatewayRig;
import dev.drover.gateway.store.EventRange;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.session.Session;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Subscriptions on the real log and store. {@link SubscriptionTest} tries every interleaving. */
class FanoutTest {
  private GatewayRig rig;
  private Fanout fanout;
  private SessionId id;

  @BeforeEach
  void start(@TempDir Path directory) {
    rig = new GatewayRig(directory);
    Fanout.History twoAtATime =
        (session, cursor) ->
            rig.log.queryStored(
                store ->
                    store.events(
                        session, new EventRange(cursor, Long.MAX_VALUE, 2, false, true, 1 << 20)));
    fanout = new Fanout(twoAtATime, rig.faults);
    rig.loop.run(() -> rig.log.listen(fanout));
    id = rig.create("s_1", "");
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aSubscriberGetsHistoryAfterItsCursorThenLiveEventsThenTheEnd() {
    notices(4);
    Client client = subscribe(2, new Client());
    notices(1);
    rig.append(id, new ControlRequested(ControlRequested.Action.STOP, "ann", null));
    rig.append(id, new SessionStopped("requested"));

    assertThat(client.heard).containsExactly("3", "4", "5", "live", "6", "7", "8", "end");
    assertThat(rig.loop.get(fanout::subscriptions)).isZero();
  }

  @Test
  void aFullConnectionHoldsUpNobodyAndLosesNothing() {
    Client slow = subscribe(0, new Client());
    Client quick = subscribe(0, new Client());
    slow.full = true;
    notices(3);
    assertThat(quick.heard).containsExactly("1", "live", "2", "3", "4");
    assertThat(slow.heard).containsExactly("1", "live");
    assertThat(rig.loop.get(fanout::behind)).isEqualTo(1);

    slow.full = false;
    rig.loop.run(() -> slow.onDrained.run());
    rig.loop.until(() -> fanout.behind() == 0);
    assertThat(slow.heard).isEqualTo(quick.heard);
  }

  @Test
  void aLiveEventIsEncodedOnceForEachFaceHoweverManyFollowIt() {
    List<String> encoded = new CopyOnWriteArrayList<>();
    List<Client> clients = new ArrayList<>();
    for (String face : List.of("socket", "grpc")) {
      EventRun.Encoding<String> encoding =
          run -> {
            run.events().forEach(event -> encoded.add(face + " " + event.seq()));
            return face;
          };
      for (int i = 0; i < 3; i++) {
        Client client = subscribe(0, new Client());
        client.encoding = encoding;
        clients.add(client);
      }
    }

    notices(2);

    assertThat(encoded).containsExactly("socket 2", "grpc 2", "socket 3", "grpc 3");
    assertThat(clients)
        .allSatisfy(client -> assertThat(client.heard).containsExactly("1", "live", "2", "3"));
  }

  @Test
  void aSubscriberThatThrowsIsEndedWithAnErrorAndTheNextMissesNothing() {
    Client bad = subscribe(0, new Client());
    Client good = subscribe(0, new Client());
    bad.throwing = true;

    notices(2);

    assertThat(bad.heard).containsExactly("1", "live", "internal");
    assertThat(good.heard).containsExactly("1", "live", "2", "3");
    assertThat(rig.loop.get(fanout::subscriptions)).isEqualTo(1);
    assertThat(rig.faults.problem().orElseThrow()).contains("Subscription (1 session)");
  }

  @Test
  void aSubscriberThatThrowsOnHistoryIsEndedAndNotLeftWaiting() {
    Client bad = new Client();
    bad.throwing = true;

    subscribe(0, bad);

    assertThat(bad.heard).containsExactly("internal");
  }

  private Client subscribe(long after, Client client) {
    Session session = rig.session(id);
    rig.loop.run(() -> fanout.subscribe(session, after, true, client, client));
    rig.loop.until(() -> fanout.behind() == 0);
    return client;
  }

  private void notices(int count) {
    for (int i = 0; i < count; i++) {
      rig.append(id, Notice.info("Hello"));
    }
  }

  private static final class Client implements Subscriber, Outlet {
    final List<String> heard = new CopyOnWriteArrayList<>();
    volatile boolean full;
    volatile boolean throwing;
    volatile EventRun.Encoding<String> encoding = run -> "";
    Runnable onDrained;

    @Override
    public void onEvents(EventRun run) {
      throwIfAsked();
      run.as(encoding);
      run.events().forEach(event -> heard.add(Long.toString(event.seq())));
    }

    @Override
    public void onLive() {
      heard.add("live");
    }

    @Override
    public void onEnd() {
      heard.add("end");
    }

    @Override
    public void onFailure(Throwable cause) {
      heard.add(((DroverException) cause).code());
      throwIfAsked();
    }

    @Override
    public boolean isFull() {
      return full;
    }

    @Override
    public void whenDrained(Runnable task) {
      onDrained = task;
    }

    private void throwIfAsked() {
      if (throwing) {
        throw new IllegalStateException();
      }
    }
  }
}
