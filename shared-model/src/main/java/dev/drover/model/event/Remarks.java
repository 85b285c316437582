package dev.drover.model.event;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.InteractionReferred;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.Media;
import dev.drover.model.event.Payload.SessionParked;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.SessionUpdated;
import dev.drover.model.event.Payload.WorkspaceEdited;
import dev.drover.model.event.Payload.WorkspacePublished;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A sentence for each event that a transcript mentions in passing.
 *
 * @deprecated Internal to Drover. It stays only for compatibility.
 */
@Deprecated
public final class Remarks {
  private Remarks() {}

  /** Its text is not yet safe for a terminal or a page. */
  public static Optional<String> on(Payload data) {
    return Optional.ofNullable(sentence(data));
  }

  /** A file, and the blob to fetch it by. */
  public static String nameOf(Blob file) {
    return "%s (%d bytes, %s)"
        .formatted(requireNonNullElse(file.name(), file.contentType()), file.bytes(), file.blob());
  }

  private static @Nullable String sentence(Payload data) {
    if (data instanceof InteractionResolved answer) {
      return outcomeOf(answer) + " by " + answer.by();
    }
    if (data instanceof InteractionReferred referred) {
      return "left to a person by "
          + referred.by()
          + (referred.message() == null ? "" : ". " + referred.message());
    }
    if (data instanceof SessionParked parked) {
      return (parked.user() == null ? "Parked" : "Handed to " + parked.user())
          + " by "
          + parked.by()
          + (parked.reason() == null ? "." : ": " + parked.reason());
    }
    if (data instanceof SessionUpdated updated) {
      Settings now = updated.settings();
      return "Changed by %s: agent %s%s%s, approvals %s."
          .formatted(
              updated.by(),
              now.agent(),
              now.model() == null ? "" : ", model " + now.model(),
              now.mode() == null ? "" : ", mode " + now.mode(),
              now.approvals());
    }
    if (data instanceof WorkspaceEdited edit) {
      return edit.path()
          + (edit.content() == null ? " was deleted by " : " was written by ")
          + edit.by()
          + ".";
    }
    if (data instanceof ControlRequested control
        && control.action() == ControlRequested.Action.RESTART) {
      return "Restarted by " + control.by() + ".";
    }
    if (data instanceof Media media) {
      return "Returned: " + nameOf(media.content());
    }
    if (data instanceof WorkspacePublished published) {
      return published.pushError() == null
          ? "Published to " + published.branch() + "."
          : published.pushError().message();
    }
    return data instanceof SessionStopped ? "The session has stopped." : null;
  }

  private static String outcomeOf(InteractionResolved answer) {
    String chosen =
        answer.answers().values().stream().flatMap(List::stream).collect(Collectors.joining(", "));
    return switch (answer.decision()) {
      case ALLOW -> chosen.isEmpty() ? "allowed" : "answered " + chosen;
      case DENY -> "denied";
      case CANCELLED -> "cancelled";
    };
  }
}
