package dev.drover.gateway.automations;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Caller;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.api.Automation;
import dev.drover.model.api.UserRole;
import dev.drover.model.internal.Records;
import java.time.Instant;

/**
 * An automation's definition, as its topic has it.
 *
 * @param asked its {@code paused} says whether a person has paused it
 * @param stamp tells it from an earlier one with the same id. Its runs' keys begin with this.
 * @param role the owner's, when they last saved it
 * @param period is new with each resume. Only failures of one period count towards a pause.
 * @param since its schedule fires only after this
 */
record StoredAutomation(
    int v,
    Automation asked,
    String stamp,
    String owner,
    UserRole role,
    Instant createdAt,
    Instant updatedAt,
    String period,
    Instant since) {
  static final String KEY_PREFIX = "definition/";

  String id() {
    return asked.id();
  }

  String key() {
    return KEY_PREFIX + id();
  }

  boolean isPausedByAPerson() {
    return Boolean.TRUE.equals(asked.paused());
  }

  int concurrency() {
    return requireNonNullElse(asked.concurrency(), 1);
  }

  /** The gateway that controls this id's partition runs the automation. */
  SessionId controlledAs() {
    return SessionId.derivedFrom(stamp);
  }

  boolean isVisibleTo(Caller caller) {
    return caller.isAdmin() || caller.name().equals(owner);
  }

  /** The same cause always gives the same id. */
  String runId(String... cause) {
    return "r_" + Ids.digest(stamp, Ids.digest(cause));
  }

  StoredAutomation paused() {
    return Records.with(this, "asked", asked.withPaused(true));
  }

  StoredAutomation resumedAt(Instant now) {
    return new StoredAutomation(
        v, asked.withPaused(false), stamp, owner, role, createdAt, updatedAt, Ids.random(), now);
  }
}
