package dev.drover.gateway.ledger;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.usage.Totals;

/** Tokens and money. Whole millionths of a dollar can be added and taken back with no error. */
record Amount(long tokens, long microUsd) {
  static final Amount ZERO = new Amount(0, 0);

  private static final double MICROS = 1e6;

  static Amount of(Totals totals) {
    return new Amount(
        totals.asUsage(null).tokens(), microsOf(requireNonNullElse(totals.costUsd(), 0.0)));
  }

  static long microsOf(double dollars) {
    return Math.round(dollars * MICROS);
  }

  double dollars() {
    return microUsd / MICROS;
  }

  Amount plus(Amount more) {
    return new Amount(tokens + more.tokens, microUsd + more.microUsd);
  }

  Amount times(int factor) {
    return new Amount(tokens * factor, microUsd * factor);
  }
}
