package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.drover.model.PromptId;
import dev.drover.model.event.RewindScope;
import org.jspecify.annotations.Nullable;

/**
 * Where a session is to go back to. Give either a turn, or {@code undo}.
 *
 * @param turn the finished turn whose end the session goes back to. It may be a turn that an
 *     earlier rewind took back.
 * @param what what to put back; by default {@code both}, or for an undo whatever that rewind put
 *     back
 * @param undo go to the moment before a rewind
 * @param number the number of the rewind to undo; by default the latest
 */
public record NewRewind(
    @Nullable PromptId turn,
    @Nullable RewindScope what,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean undo,
    @Nullable Integer number) {

  public static NewRewind to(PromptId turn) {
    return new NewRewind(turn, null, false, null);
  }

  /** With no number, of the latest rewind. */
  public static NewRewind undoing(@Nullable Integer number) {
    return new NewRewind(null, null, true, number);
  }

  /** With its defaults as the preview found them, so that a rewind in between is not undone. */
  public NewRewind asPreviewed(RewindPreview preview) {
    return new NewRewind(turn, preview.what(), undo, preview.undoes());
  }

  public NewRewind withWhat(@Nullable RewindScope scope) {
    return new NewRewind(turn, scope, undo, number);
  }
}
