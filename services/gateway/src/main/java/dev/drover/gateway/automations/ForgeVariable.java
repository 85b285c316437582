package dev.drover.gateway.automations;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.forge.ForgeEvent;
import java.util.List;
import java.util.regex.Pattern;

/** What filters and templates know as {@code forge}. Every field always has a value. */
record ForgeVariable(
    String type,
    String name,
    String repo,
    String actor,
    long number,
    String title,
    String body,
    String url,
    List<String> labels,
    List<String> added,
    String comment,
    String branch,
    String base,
    String commit,
    boolean draft) {
  /** The types of the events of an issue or a pull request. */
  static final Pattern SUBJECT_TYPE =
      Pattern.compile(
          "(issue|pull_request)\\.(opened|reopened|edited|labeled|closed|commented)|pull_request\\.(pushed|ready|reviewed|merged)");

  static ForgeVariable of(ForgeEvent event) {
    return new ForgeVariable(
        event.type(),
        event.name(),
        requireNonNullElse(event.repository(), ""),
        event.actor() == null ? "" : event.actor().login(),
        event.subject() == null ? 0 : event.subject().number(),
        event.title(),
        event.body(),
        event.url(),
        event.labels(),
        event.added(),
        event.comment(),
        event.branch(),
        event.base(),
        requireNonNullElse(event.commit(), ""),
        event.draft());
  }
}
