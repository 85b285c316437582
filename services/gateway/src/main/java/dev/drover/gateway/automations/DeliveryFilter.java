package dev.drover.gateway.automations;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.forge.ForgeEvent;
import dev.drover.model.DroverException;
import dev.drover.model.api.Trigger;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.GitUrls;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Says whether a delivery passes a trigger, as far as the delivery itself can tell. Pure. */
final class DeliveryFilter {
  private static final Pattern SSH =
      Pattern.compile("(?:ssh://(?:[^@/]+@)?([^:/]+)(?::\\d+)?/|[\\w.-]+@([\\w.-]+):/?)(.+)");

  /**
   * Why a delivery starts nothing new.
   *
   * @param isFinal it continues no session either
   */
  record Objection(String reason, boolean isFinal) {}

  private DeliveryFilter() {}

  /** {@code workspace} is the one that the task, or else its project, names. */
  static Optional<Objection> objectionTo(
      FiringEvent event, Trigger trigger, @Nullable Workspace workspace) {
    return Optional.ofNullable(event.forge())
        .flatMap(forge -> objectionTo(forge, trigger, workspace))
        .map(reason -> new Objection(reason, true))
        .or(() -> whyNotWhen(event, trigger).map(reason -> new Objection(reason, false)));
  }

  /** Whether an event of that repository, given by its web address, is the trigger's to act on. */
  static boolean takes(String repository, Trigger trigger, @Nullable Workspace workspace) {
    String lower = repository.toLowerCase(Locale.ROOT);
    if (!trigger.repos().isEmpty()) {
      return trigger.repos().stream()
          .anyMatch(prefix -> GitUrls.covers(prefix.toLowerCase(Locale.ROOT), lower));
    }
    String cloned = workspace == null ? null : workspace.url();
    return cloned == null || GitUrls.isLocal(cloned) || isSame(cloned, repository);
  }

  private static Optional<String> objectionTo(
      ForgeEvent event, Trigger trigger, @Nullable Workspace workspace) {
    if (event.type().equals("ping")) {
      return Optional.of("It is a ping. The webhook works.");
    }
    if (event.own()) {
      return Optional.of("Drover has caused it.");
    }
    if (event.repository() == null) {
      return Optional.of("It names no repository by a plain web address.");
    }
    return takes(event.repository(), trigger, workspace)
        ? Optional.empty()
        : Optional.of(
            "Its repository, %s, is %s."
                .formatted(
                    event.repository(),
                    trigger.repos().isEmpty()
                        ? "not the one that the task clones"
                        : "under none of the trigger's 'repos'"));
  }

  private static Optional<String> whyNotWhen(FiringEvent event, Trigger trigger) {
    if (trigger.when() == null) {
      return Optional.empty();
    }
    try {
      Object value =
          Expression.condition("trigger.when", trigger.when(), event.forge() != null)
              .evaluate(event.variables());
      if (value instanceof Boolean passes) {
        return passes ? Optional.empty() : Optional.of("'when' is false.");
      }
      return Optional.of("'when' is neither true nor false.");
    } catch (DroverException failure) {
      return Optional.of(String.valueOf(failure.getMessage()));
    }
  }

  /** An ssh URL says nothing of the web server's scheme and port. */
  static boolean isSame(String cloneUrl, String webAddress) {
    String cloned = cloneUrl.toLowerCase(Locale.ROOT);
    String repository = webAddress.toLowerCase(Locale.ROOT);
    Matcher ssh = SSH.matcher(cloned);
    if (!ssh.matches()) {
      return GitUrls.covers(cloned, repository) && GitUrls.covers(repository, cloned);
    }
    String host = requireNonNullElse(ssh.group(1), ssh.group(2));
    return repository
        .replaceFirst("^https?://([^:/]+)(:\\d+)?", "$1")
        .equals(host + "/" + ssh.group(3).replaceFirst("(\\.git)?/*$", ""));
  }
}
