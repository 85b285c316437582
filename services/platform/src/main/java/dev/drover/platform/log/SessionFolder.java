package dev.drover.platform.log;

import static java.util.Objects.requireNonNull;

import dev.drover.model.SessionId;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.session.Rejection;
import dev.drover.model.session.Session;
import dev.drover.model.session.Verdict;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One session while its records are folded. Informative facts of one epoch and ack that follow each
 * other get one verdict, and leave the state that the first and the last of them would. So only
 * those two are folded.
 */
public final class SessionFolder {
  private final SessionId id;
  private final int partition;
  private final @Nullable Session before;
  private final Consumer<RuntimeException> onFault;
  private @Nullable Session state;

  /** Set while the latest accepted record is a fact that was judged by its header. */
  private @Nullable FactHeader latestFact;

  /** The seq of {@link #latestFact} while the state does not have it yet, and otherwise 0. */
  private long unfoldedSeq;

  SessionFolder(
      SessionId id, int partition, @Nullable Session before, Consumer<RuntimeException> onFault) {
    this.id = id;
    this.partition = partition;
    this.before = before;
    this.state = before;
    this.onFault = onFault;
  }

  public SessionId id() {
    return id;
  }

  /** Before the first record that this has judged. */
  public @Nullable Session before() {
    return before;
  }

  /** After the records so far. */
  public @Nullable Session state() {
    if (unfoldedSeq != 0) {
      fold(unfoldedSeq, requireNonNull(latestFact).standIn(id));
      unfoldedSeq = 0;
    }
    return state;
  }

  int partition() {
    return partition;
  }

  /** Returns null if the event is accepted. */
  @Nullable Rejection judge(long seq, Event event) {
    state();
    latestFact = null;
    return fold(seq, event);
  }

  @Nullable Rejection judge(long seq, FactHeader fact) {
    if (latestFact != null
        && latestFact.epoch() == fact.epoch()
        && latestFact.ack() == fact.ack()) {
      latestFact = fact;
      unfoldedSeq = seq;
      return null;
    }
    Rejection rejection = judge(seq, fact.standIn(id));
    latestFact = rejection == null ? fact : null;
    return rejection;
  }

  private @Nullable Rejection fold(long seq, Event event) {
    Verdict verdict = EventRecords.fold(state, new Entry(seq, event), onFault);
    if (verdict instanceof Verdict.Accepted accepted) {
      state = accepted.next();
      return null;
    }
    return ((Verdict.Rejected) verdict).why();
  }
}
