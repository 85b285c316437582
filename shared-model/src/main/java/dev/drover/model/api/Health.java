package dev.drover.model.api;

import java.util.List;

/** What {@code /v1/status} says. It is well if there are no problems. */
public record Health(String gateway, List<Trouble> problems) {
  /** {@code code} is stable, and {@code detail} has the cause and the fix. */
  public record Trouble(String code, String detail) {}
}
