package dev.drover.model.session;

import dev.drover.model.PromptId;
import dev.drover.model.event.Cause;
import dev.drover.model.event.Check;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.PromptDelivered;
import dev.drover.model.event.Payload.PromptDropped;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionDeleted;
import dev.drover.model.event.Payload.SessionParked;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Payload.UsageUpdated;
import dev.drover.model.event.Request;
import dev.drover.model.event.SessionOptions;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Usage;
import dev.drover.model.event.Verify;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Clients, controllers and workers that all write to one log from stale views of it, and repeat
 * each other: the interleavings that the fold must survive.
 */
final class Writers {
  private final Random random;
  private final List<Session> views = new ArrayList<>();
  private final List<Entry> log = new ArrayList<>();
  private Instant now = Log.START;

  private Writers(long seed) {
    random = new Random(seed);
  }

  static List<Entry> log(long seed) {
    return new Writers(seed).write(300);
  }

  private List<Entry> write(int length) {
    Settings plain = Settings.of("bot", random.nextInt(4) > 0);
    SessionOptions options =
        SessionOptions.builder()
            .verify(plain.turns() && random.nextBoolean() ? Verify.of("make") : null)
            .build();
    append(event(new SessionCreated(Records.with(plain, "options", options), null, "ann")));
    while (log.size() < length) {
      now = now.plusSeconds(random.nextInt(1200));
      Event repeat = log.get(random.nextInt(log.size())).event();
      int staleness = random.nextInt(3) == 0 ? random.nextInt(Math.min(views.size(), 8)) : 0;
      // A prompt is written again only under its key, and only while the key is remembered.
      boolean mayRepeat =
          !(repeat.data() instanceof PromptSubmitted)
              || repeat.time().plus(Duration.ofHours(12)).isAfter(now);
      append(
          mayRepeat && random.nextInt(8) == 0
              ? repeat
              : next(views.get(views.size() - 1 - staleness)));
    }
    return log;
  }

  private void append(Event event) {
    Entry entry = new Entry(2L * log.size() + 1, event);
    log.add(entry);
    Session state = views.isEmpty() ? null : views.get(views.size() - 1);
    if (Fold.apply(state, entry) instanceof Verdict.Accepted accepted) {
      views.add(accepted.next());
    }
  }

  private Event next(Session seen) {
    int epoch = seen.epoch();
    int ack = seen.lease() == null ? 0 : random.nextInt(seen.lease().issued() + 1);
    PromptId queued = seen.queue().isEmpty() ? new PromptId("none") : seen.queue().get(0).id();
    PromptId running = seen.turn() == null ? queued : seen.turn().id();
    String open = seen.interactions().isEmpty() ? "none" : seen.interactions().get(0).id();
    String fresh = "n" + log.size();
    boolean late = log.size() > 220;
    if (seen.awaitsNextAttempt() && random.nextBoolean()) {
      PromptId failed = seen.continuity().followUp();
      return event(
              PromptSubmitted.of(failed.followUp(), "Again.", "controller")
                  .causedBy(Cause.CHECK, null))
          .inTurn(failed);
    }
    return switch (random.nextInt(late ? 20 : 17)) {
      case 0, 1 ->
          event(
                  new PromptSubmitted(
                      new PromptId(fresh), "né 🚀", "ann", false, random.nextBoolean(), List.of()))
              .inTurn(running)
              .requestedAs(new Request(fresh, "f"));
      case 2 -> event(new SessionAssigned("w" + random.nextInt(3), 5)).inEpoch(epoch + 1);
      case 3, 4 -> event(new TurnStarted()).inTurn(queued).inEpoch(epoch);
      case 5, 6 -> event(endOf(seen)).inTurn(running).inEpoch(epoch).acking(ack);
      case 7 -> event(TurnCompleted.interrupted()).inTurn(queued);
      case 8 -> event(new SessionReleased("worker_lost")).inEpoch(epoch);
      case 9 -> event(new UsageUpdated(new Usage("m", 3, 2, 1, 4, 0.1))).inEpoch(epoch).acking(ack);
      case 10 ->
          event(InteractionRequested.permission(fresh, "rm", "c", Json.object().put("a", 1)))
              .inEpoch(epoch);
      case 11 -> event(InteractionResolved.of(open, Decision.ALLOW, "ann"));
      case 12 -> control(ControlRequested.Action.INTERRUPT).inTurn(running);
      case 13 -> event(new PromptDelivered(queued)).inEpoch(epoch).acking(ack);
      case 14 -> event(new PromptDropped(seen.queue().stream().map(Prompt::id).toList()));
      case 15 -> event(new ConversationUpdated(fresh)).inEpoch(epoch);
      case 16 -> event(random.nextInt(4) == 0 ? new SessionParked(null) : new SessionResumed(null));
      case 17 -> control(ControlRequested.Action.STOP);
      case 18 -> event(new SessionStopped("requested"));
      default -> event(new SessionDeleted(null));
    };
  }

  private TurnCompleted endOf(Session seen) {
    return seen.turn() == null || seen.verification() == null || random.nextBoolean()
        ? TurnCompleted.succeeded("")
        : TurnCompleted.failed(Failure.CHECK_FAILED, "No.")
            .withCheck(Check.exited(1, "né"))
            .continuing(null);
  }

  private Event control(ControlRequested.Action action) {
    return event(new ControlRequested(action, "ann", null));
  }

  private Event event(Payload data) {
    return Event.of(Log.ID, now, data);
  }
}
