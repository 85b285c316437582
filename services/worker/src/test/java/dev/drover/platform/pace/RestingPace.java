package dev.drover.platform.pace;

/** For tests of other packages, which cannot wait for a pace to rest by itself. */
public final class RestingPace {
  private RestingPace() {}

  public static Pace create() {
    Pace pace = new Pace(true);
    pace.check();
    pace.check();
    return pace;
  }
}
