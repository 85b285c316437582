package dev.drover.gateway.ledger;

import dev.drover.model.SessionId;
import dev.drover.model.usage.Spend;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;

/**
 * A record of the ledger's topic: one session's charges of one day. It holds sums and no
 * increments, so writing it twice counts nothing twice.
 *
 * @param firstSeq tells the session from an earlier one that had its id
 * @param day in UTC
 * @param seq the session's last event that is counted
 * @param counted all that the session had spent by then
 * @param estimatedMicroUsd what has been charged, on all days, for those of its tokens that have no
 *     price
 */
record LedgerEntry(
    int v,
    SessionId session,
    long firstSeq,
    String user,
    String day,
    long seq,
    List<Spend> counted,
    long estimatedMicroUsd,
    List<Charge> charges) {
  static final int FORMAT = 1;
  static final String KIND = "spent/";

  static String dayOf(Instant time) {
    return LocalDate.ofInstant(time, ZoneOffset.UTC).toString();
  }

  /** What the keys of one session's entries begin with. */
  static String prefixOf(SessionId session, long firstSeq) {
    return KIND + session + "/" + firstSeq + "/";
  }

  String key() {
    return prefixOf(session, firstSeq) + day;
  }
}
