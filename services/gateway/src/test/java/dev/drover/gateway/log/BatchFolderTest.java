package dev.drover.gateway.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.gateway.store.Batch;
import dev.drover.gateway.store.NotableEvent;
import dev.drover.model.SessionId;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Request;
import dev.drover.model.event.Settings;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Fold;
import dev.drover.model.session.Rejection;
import dev.drover.model.session.Session;
import dev.drover.model.session.Verdict;
import dev.drover.platform.log.LogFolder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

class BatchFolderTest {
  private static final SessionId BAD = new SessionId("s_bad");
  private static final SessionId GOOD = new SessionId("s_good");

  private final Map<SessionId, Session> stored =
      new HashMap<>(Map.of(BAD, assigned(BAD), GOOD, assigned(GOOD)));
  private final List<SessionId> faulty = new ArrayList<>();
  private Function<SessionId, Optional<Session>> store = id -> Optional.ofNullable(stored.get(id));

  @Test
  void aRecordOnWhichTheFoldThrowsIsRejectedByEveryReaderAndTheNextIsFolded() {
    stored.put(BAD, Damage.with(assigned(BAD), "requests", null));
    Event notice = event(BAD, Notice.info("x")).requestedAs(new Request("id", "hash"));

    Batch batch = fold(notice, event(GOOD, Notice.info("x")));

    assertThat(batch.replies().get("s_bad").rejection()).isEqualTo(Rejection.UNFOLDABLE);
    assertThat(batch.changes()).extracting(change -> change.after().id()).containsExactly(GOOD);
    assertThat(faulty).containsExactly(BAD);

    LogFolder trace = new LogFolder(1, id -> Optional.of(stored.get(id)));
    assertThat(trace.judgeToKeep(record(notice)).rejection()).isEqualTo("unfoldable");
  }

  @Test
  void anEventThatCannotBeSummarisedIsAcceptedAllTheSame() {
    Settings damaged = Damage.with(Settings.of("bot", true), "approvals", null);
    stored.put(BAD, Damage.with(assigned(BAD), "settings", damaged));
    Payload asks = InteractionRequested.permission("i1", "rm", null, null);

    Batch batch = fold(event(BAD, asks), event(GOOD, asks));

    assertThat(batch.changes()).hasSize(2);
    assertThat(batch.notableEvents()).extracting(NotableEvent::session).containsExactly(GOOD);
    assertThat(faulty).containsExactly(BAD);
  }

  @Test
  void aFailureOfThisGatewaysOwnStoreIsNeverTurnedIntoAVerdict() {
    store =
        id -> {
          throw ErrorCode.STORE_DAMAGED.exception("Damaged.");
        };

    assertThatThrownBy(() -> fold(event(GOOD, Notice.info("x")))).hasMessage("Damaged.");
  }

  private Batch fold(Event... events) {
    return new BatchFolder(1, store, () -> 0, (session, fault) -> faulty.add(session))
        .fold(Stream.of(events).map(BatchFolderTest::record).toList());
  }

  private static ConsumerRecord<String, byte[]> record(Event event) {
    String key = event.session().value();
    ConsumerRecord<String, byte[]> record =
        new ConsumerRecord<>("events", 0, 9, key, EventCodec.encode(event));
    record.headers().add(Appender.REPLY_HEADER, key.getBytes(UTF_8));
    return record;
  }

  private static Event event(SessionId session, Payload data) {
    return Event.of(session, Instant.EPOCH, data).inEpoch(1);
  }

  private static Session assigned(SessionId id) {
    Session session = null;
    for (Payload data :
        List.of(
            new SessionCreated(Settings.of("bot", true), null, "ann"),
            new SessionAssigned("w1", 1))) {
      session = ((Verdict.Accepted) Fold.apply(session, new Entry(1, event(id, data)))).next();
    }
    return session;
  }
}
