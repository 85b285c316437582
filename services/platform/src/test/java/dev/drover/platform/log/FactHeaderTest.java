package dev.drover.platform.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Settings;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.model.session.Fold;
import dev.drover.model.session.Session;
import dev.drover.model.session.Verdict;
import dev.drover.platform.blobs.Blobs;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

/** A record gets one verdict, and leaves one state, with its header and without. */
class FactHeaderTest {
  private static final SessionId ID = new SessionId("s_one");
  private static final PromptId TURN = new PromptId("p_one");
  private static final List<Payload> FACTS =
      List.of(
          new MessageDelta("m", "é"),
          new Output(Channel.STDOUT, List.of("a", "b"), false),
          new ToolOutput("c", "x"),
          new Payload.ReasoningDelta("m", "x"),
          new Payload.PlanUpdated(List.of()),
          new Payload.Native(Json.object()),
          new ToolStarted("c", "ls", "read", null, null, null),
          new ToolCompleted("c", "failed"),
          new MessageCompleted("m", "x"),
          new Payload.ReasoningCompleted("m", "x"),
          new Payload.FileChanged("f", "created", null),
          new Payload.Media(Blobs.describe(ID, new byte[1], "image/png"), null),
          new Payload.AgentUpdated(null, null, null, List.of(), List.of(), List.of()),
          new Payload.CheckOutput("x"));
  private static final List<Payload> OTHERS =
      List.of(
          new SessionCreated(Settings.of("bot", true), null, "ann"),
          new SessionAssigned("w", 1),
          new Payload.SessionConfirmed(),
          PromptSubmitted.of(TURN, "Hello", "ann"),
          new TurnStarted(),
          InteractionRequested.permission("i", "ls", null, null),
          InteractionResolved.of("i", Decision.ALLOW, "ann"),
          TurnCompleted.succeeded("Done"),
          new SessionReleased("idle"),
          new Payload.SessionDeleted(null, null));

  @Test
  void everyTypeWithAHeaderIsTried() {
    assertThat(FACTS).extracting(Payload::type).isEqualTo(FactHeader.TYPES);
  }

  @Test
  void randomLogsFoldAsIfEveryRecordWereParsed() {
    Set<String> verdictsOfFacts = new HashSet<>();
    for (int seed = 0; seed < 100; seed++) {
      Random random = new Random(seed);
      LogFolder folder = new LogFolder(1, id -> Optional.empty(), (id, fault) -> fail(fault));
      Session state = null;
      for (int seq = 1; seq < 400; seq++) {
        Event event = randomEvent(random, seq, state);
        Verdict verdict = Fold.apply(state, new Entry(seq, event));
        state = verdict instanceof Verdict.Accepted accepted ? accepted.next() : state;
        LogFolder.Judgement judged = folder.judge(recordOf(seq, event, EventCodec.encode(event)));

        assertThat(judged.type()).isEqualTo(event.type());
        assertThat(judged.rejection())
            .as("seed %d, seq %d", seed, seq)
            .isEqualTo(verdict instanceof Verdict.Rejected rejected ? rejected.why() : null);
        if (FACTS.contains(event.data())) {
          assertThat(judged.event()).as("what was parsed").isNull();
          verdictsOfFacts.add(String.valueOf(judged.rejection()));
        }
        if (random.nextInt(8) == 0) {
          assertThat(judged.session().state()).as("seed %d, seq %d", seed, seq).isEqualTo(state);
        }
      }
    }
    assertThat(verdictsOfFacts)
        .containsExactlyInAnyOrder("null", "UNKNOWN_SESSION", "STALE_EPOCH", "SESSION_STOPPED");
  }

  @Test
  void aHeaderCountsOnlyOnTheRecordThatItWasMadeFor() {
    Event event = Event.of(ID, Instant.ofEpochMilli(7), FACTS.get(0)).inEpoch(3).acking(2);
    byte[] value = EventCodec.encode(event);
    assertThat(FactHeader.in(recordOf(1, event, value)))
        .isEqualTo(new FactHeader("message.delta", 3, 2, 7));

    ConsumerRecord<String, byte[]> cutShort = recordOf(1, event, Arrays.copyOf(value, 20));
    assertThatThrownBy(() -> new LogFolder(1, id -> Optional.empty()).judge(cutShort))
        .isInstanceOf(MalformedJsonException.class);

    String header = new String(FactHeader.of(event, value).get(0).value(), UTF_8);
    for (String wrong :
        List.of(
            "", "output ", header.replace(" 3 ", " 4 "), header + " 1", header + "9".repeat(30))) {
      ConsumerRecord<String, byte[]> record = new ConsumerRecord<>("log", 0, 1, ID.value(), value);
      record.headers().add(FactHeader.NAME, wrong.getBytes(UTF_8));
      assertThat(FactHeader.in(record)).as(wrong).isNull();
    }
  }

  private static Event randomEvent(Random random, int seq, Session state) {
    List<Payload> kind = random.nextInt(4) == 0 ? OTHERS : FACTS;
    Payload data =
        seq == 300 ? new SessionStopped("requested") : kind.get(random.nextInt(kind.size()));
    int epoch = state == null ? 0 : state.epoch();
    return Event.of(
            ID, Instant.EPOCH.plus(Duration.ofMinutes(20L * seq + random.nextInt(60))), data)
        .inTurn(data instanceof PromptSubmitted ? null : TURN)
        .inEpoch(data instanceof SessionAssigned || random.nextInt(10) == 0 ? epoch + 1 : epoch)
        .acking(random.nextInt(6) == 0 ? random.nextInt(6) : 0);
  }

  private static ConsumerRecord<String, byte[]> recordOf(long seq, Event event, byte[] value) {
    ConsumerRecord<String, byte[]> record = new ConsumerRecord<>("log", 0, seq, ID.value(), value);
    FactHeader.of(event, EventCodec.encode(event)).forEach(record.headers()::add);
    return record;
  }
}
