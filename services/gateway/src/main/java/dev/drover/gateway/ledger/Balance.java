package dev.drover.gateway.ledger;

import java.time.Instant;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * One account's charges. A budget asks about the same period for a day or a month, so that period's
 * sum is kept.
 */
final class Balance {
  private final NavigableMap<Instant, Amount> quarters = new TreeMap<>();
  private Instant start = Instant.MAX;
  private Amount sinceStart = Amount.ZERO;

  void add(Instant quarter, Amount amount) {
    quarters.merge(quarter, amount, Amount::plus);
    quarters.remove(quarter, Amount.ZERO);
    if (!quarter.isBefore(start)) {
      sinceStart = sinceStart.plus(amount);
    }
  }

  /** Never below zero, though an estimate of one period may be corrected in the next. */
  Amount since(Instant time) {
    if (!time.equals(start)) {
      start = time;
      sinceStart = quarters.tailMap(time).values().stream().reduce(Amount.ZERO, Amount::plus);
    }
    return new Amount(Math.max(0, sinceStart.tokens()), Math.max(0, sinceStart.microUsd()));
  }

  boolean isEmpty() {
    return quarters.isEmpty();
  }
}
