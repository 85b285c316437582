package dev.drover.model.api;

import java.util.Locale;

/** What a user may do in a cluster. Each includes those before it. */
public enum UserRole {
  /** Reads what is shared with them, and the state of the fleet. */
  VIEWER,
  /** Also runs sessions. */
  MEMBER,
  /** Also sets the cluster up, and controls every session. */
  ADMIN;

  public boolean includes(UserRole other) {
    return compareTo(other) >= 0;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
