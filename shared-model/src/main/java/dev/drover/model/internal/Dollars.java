package dev.drover.model.internal;

import java.math.BigDecimal;
import java.math.MathContext;

/** Writes amounts of money. */
public final class Dollars {
  private Dollars() {}

  /** With six significant digits at most, as a call of a model may cost a fraction of a cent. */
  public static String format(double amount) {
    BigDecimal rounded = BigDecimal.valueOf(amount).round(new MathContext(6)).stripTrailingZeros();
    return "$" + (rounded.scale() == 1 ? rounded.setScale(2) : rounded).toPlainString();
  }
}
