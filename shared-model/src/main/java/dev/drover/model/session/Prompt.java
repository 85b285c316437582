package dev.drover.model.session;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.PromptId;
import dev.drover.model.event.AgentChoice;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Cause;
import dev.drover.model.event.Payload.PromptSubmitted;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A prompt that waits its turn.
 *
 * @param full the data of the event that brought it, when {@code text} is only a preview
 * @param cancelled it was interrupted before it started, so it never will
 * @param steering it is offered to the running turn, and may already be part of it
 * @param choice the agent or model that it names
 * @param cause of a follow-up
 */
public record Prompt(
    PromptId id,
    String text,
    List<Blob> attachments,
    boolean last,
    @Nullable Blob full,
    boolean cancelled,
    boolean steering,
    @Nullable AgentChoice choice,
    @Nullable Cause cause) {
  /**
   * @deprecated Use the constructor that takes every component.
   */
  @Deprecated
  public Prompt(
      PromptId id,
      String text,
      List<Blob> attachments,
      boolean last,
      @Nullable Blob full,
      boolean cancelled,
      boolean steering) {
    this(id, text, attachments, last, full, cancelled, steering, null, null);
  }

  /** A new prompt of text alone. */
  public static Prompt of(String text) {
    return new Prompt(PromptId.random(), text, List.of(), false, null, false, false);
  }

  static Prompt of(PromptSubmitted submitted, @Nullable Blob full) {
    return new Prompt(
        submitted.id(),
        submitted.text(),
        submitted.attachments(),
        submitted.last(),
        full,
        false,
        false,
        submitted.choice(),
        submitted.cause());
  }

  /** With its whole text in place of the preview. */
  public Prompt withText(String whole) {
    return new Prompt(id, whole, attachments, last, null, cancelled, steering, choice, cause);
  }

  public Prompt withAttachments(List<Blob> files) {
    return new Prompt(id, text, files, last, full, cancelled, steering, choice, cause);
  }

  Prompt withSteering(boolean offered) {
    return new Prompt(id, text, attachments, last, full, cancelled, offered, choice, cause);
  }

  /** The agent that it names, if any. */
  public @Nullable String agent() {
    return choice == null ? null : choice.agent();
  }

  /** Whether it goes on with an earlier prompt's work, within what that has left. */
  boolean isFollowUp() {
    return cause != null && cause != Cause.REVIEW;
  }

  /** Whether it follows up a turn that failed its check or its schema. */
  boolean isAnotherAttempt() {
    return cause == Cause.CHECK || cause == Cause.SCHEMA;
  }

  Prompt forOwnAgent() {
    return new Prompt(id, text, attachments, last, full, cancelled, steering, null, cause);
  }

  Prompt cancel() {
    return new Prompt(id, text, attachments, last, full, true, steering, choice, cause);
  }

  /** The whole text of the event data that {@link #full} holds. */
  public static String textIn(JsonNode data) {
    // A first prompt rides inside the data of session.created.
    return (data.has("prompt") ? data.path("prompt") : data).path("text").asText();
  }
}
