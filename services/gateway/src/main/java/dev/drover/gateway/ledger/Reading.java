package dev.drover.gateway.ledger;

import dev.drover.model.SessionId;
import dev.drover.model.internal.Records;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Spend;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that a session has spent, as this gateway saw it at one time.
 *
 * @param team who pays for what is new
 * @param baseline what is not charged, if the ledger has no entry of the session
 */
record Reading(
    SessionId session,
    long firstSeq,
    String user,
    @Nullable String team,
    String agent,
    long seq,
    Instant time,
    List<Spend> baseline,
    List<Spend> spending) {

  static Reading of(Session session, @Nullable String team, Instant time, List<Spend> baseline) {
    return new Reading(
        session.id(),
        session.span().firstSeq(),
        session.by(),
        team,
        session.workingAgent(),
        session.span().lastSeq(),
        time,
        baseline,
        session.spending());
  }

  String prefix() {
    return LedgerEntry.prefixOf(session, firstSeq);
  }

  /** The later of the two, with the baseline that leaves out less. */
  Reading merge(Reading other) {
    return Records.with(
        other.seq < seq ? this : other,
        "baseline",
        tokensOf(other.baseline) < tokensOf(baseline) ? other.baseline : baseline);
  }

  private static long tokensOf(List<Spend> lines) {
    return lines.stream().mapToLong(line -> line.usage().tokens()).sum();
  }
}
