package dev.drover.gateway.ledger;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one session spent in a quarter of an hour. Every time zone's day begins with such a quarter,
 * so a budget's period and zone can change at any time.
 *
 * @param team who pays; absent if the session's owner was in no team
 */
record Charge(Instant quarter, @Nullable String team, Amount amount) {
  private static final long QUARTER_SECONDS = 15 * 60;

  static Charge at(Instant time, @Nullable String team, Amount amount) {
    long seconds = time.getEpochSecond();
    return new Charge(
        Instant.ofEpochSecond(seconds - Math.floorMod(seconds, QUARTER_SECONDS)), team, amount);
  }

  /** The charges with this one added. */
  List<Charge> into(List<Charge> charges) {
    Amount sum =
        charges.stream()
            .filter(this::sharesQuarterWith)
            .map(Charge::amount)
            .reduce(amount, Amount::plus);
    return Stream.concat(
            charges.stream().filter(other -> !sharesQuarterWith(other)),
            Stream.of(new Charge(quarter, team, sum)))
        .toList();
  }

  private boolean sharesQuarterWith(Charge other) {
    return quarter.equals(other.quarter) && Objects.equals(team, other.team);
  }
}
