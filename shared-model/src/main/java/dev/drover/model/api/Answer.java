package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.drover.model.event.Decision;
import dev.drover.model.internal.Schema;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Answers an interaction. Give one of {@code decision}, {@code option} and {@code answers}.
 *
 * @param option the id of one of the interaction's options
 * @param answers the answers, by question id
 * @param message a reason to give the agent
 */
public record Answer(
    @Schema(values = {"allow", "deny"}) @Nullable Decision decision,
    @Nullable String option,
    @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonFormat(with = JsonFormat.Feature.ACCEPT_SINGLE_VALUE_AS_ARRAY)
        Map<String, List<String>> answers,
    @Nullable String message) {

  public static Answer allow() {
    return new Answer(Decision.ALLOW, null, Map.of(), null);
  }

  /** The message, if any, tells the agent why. */
  public static Answer deny(@Nullable String message) {
    return new Answer(Decision.DENY, null, Map.of(), message);
  }

  /**
   * A permission's answer as a person types it: yes, no, or any other words as a reason to refuse.
   */
  public static Answer inWords(String reply) {
    return switch (reply.strip().toLowerCase(Locale.ROOT)) {
      case "y", "yes", "allow" -> allow();
      case "", "n", "no", "deny" -> deny(null);
      default -> deny(reply);
    };
  }

  public static Answer choose(String option) {
    return new Answer(null, option, Map.of(), null);
  }

  public static Answer of(Map<String, List<String>> answers) {
    return new Answer(null, null, answers, null);
  }
}
