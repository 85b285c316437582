package dev.drover.platform.log;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.session.Prompt;
import java.util.List;
import java.util.stream.Stream;

/**
 * A finished turn, as whoever goes on from it is told of it.
 *
 * @param actions its last tool calls, a line each
 * @param seq of its end, or 0 if it is a turn of the session's original
 * @param steering the prompts that joined it
 */
public record TurnSummary(
    Prompt prompt,
    String agent,
    TurnStatus status,
    String answer,
    List<String> actions,
    long seq,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> steering) {

  /** About how much memory it takes. */
  long weight() {
    return 256L
        + prompt.text().length()
        + answer.length()
        + Stream.concat(actions.stream(), steering.stream()).mapToLong(String::length).sum();
  }

  /** Its attachments are the original session's, and go when that does. */
  TurnSummary inherited() {
    return new TurnSummary(
        prompt.withAttachments(List.of()), agent, status, answer, actions, 0, steering);
  }
}
