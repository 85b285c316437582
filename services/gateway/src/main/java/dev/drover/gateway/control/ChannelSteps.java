package dev.drover.gateway.control;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ChannelClosed;
import dev.drover.model.event.Payload.ChannelClosing;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.OpenChannel;
import dev.drover.model.session.Rewinds;
import dev.drover.model.session.Session;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Role;
import java.util.ArrayList;
import java.util.List;

/** What a controller appends to end a session's commands, terminals and ports. Pure. */
final class ChannelSteps {
  private ChannelSteps() {}

  /** Ends the channels that nobody is connected to, and those that can no longer start. */
  static List<Payload> tidy(Session session, Fleet fleet) {
    List<Payload> steps = new ArrayList<>();
    for (OpenChannel channel : session.channels()) {
      if (session.lease() == null && (channel.closing() != null || !session.needsWorker())) {
        Failure why =
            requireNonNullElse(
                channel.closing(), cut("The session was stopped or parked before it began."));
        steps.add(new ChannelClosed(channel.id(), null, why, true, false));
      } else if (channel.closing() == null
          && fleet.hasLost(Role.GATEWAY, channel.opened().gateway())) {
        steps.add(
            new ChannelClosing(channel.id(), cut("The gateway that it went through is gone.")));
      }
    }
    return steps;
  }

  /** The worker saves what the channels have changed, and so comes before the release. */
  static List<Payload> beforeRelease(Session session, String reason) {
    Failure why =
        cut(
            switch (reason) {
              case "updated" -> "The session's sandbox was replaced, as its settings had changed.";
              case "switched" -> "The session's sandbox was replaced for another agent or model.";
              case "limit" -> "The session's sandbox ended, as the session waits for a limit.";
              case Rewinds.RELEASE -> "Someone is rewinding the session.";
              case "drained" -> "The session's worker was drained.";
              default -> "The session was " + reason + ".";
            });
    return session.channels().stream()
        .filter(channel -> channel.closing() == null)
        .<Payload>map(channel -> new ChannelClosing(channel.id(), why))
        .toList();
  }

  static List<Payload> afterLossOf(String worker, Session session) {
    Failure why =
        new Failure(
            ErrorCode.WORKER_LOST.toString(),
            "Worker %s went away. Nothing is run again, as it may be partly done."
                .formatted(worker));
    return session.channels().stream()
        .<Payload>map(channel -> new ChannelClosed(channel.id(), null, why, false, true))
        .toList();
  }

  private static Failure cut(String message) {
    return new Failure(ErrorCode.CHANNEL_CLOSED.toString(), message);
  }
}
