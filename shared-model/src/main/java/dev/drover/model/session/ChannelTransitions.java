package dev.drover.model.session;

import dev.drover.model.Text;
import dev.drover.model.event.ChannelKind;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ChannelClosed;
import dev.drover.model.event.Payload.ChannelClosing;
import dev.drover.model.event.Payload.ChannelOpened;
import dev.drover.model.event.Payload.SessionAssigned;
import java.util.stream.Stream;

/** What events do to a session's commands, terminals and ports. */
final class ChannelTransitions {
  private static final int COMMAND_CHARS = 300;

  private final Draft session;

  ChannelTransitions(Draft session) {
    this.session = session;
  }

  void apply(Event event) {
    Payload data = event.data();
    if (data instanceof ChannelOpened opened) {
      OpenChannel channel = new OpenChannel(opened, event.time(), null);
      session.channels = Stream.concat(session.channels.stream(), Stream.of(channel)).toList();
      session.order(new Order.StartChannel(opened));
    } else if (data instanceof SessionAssigned) {
      // A release needs every channel closed, so none of these has been ordered before.
      session.channels.forEach(
          channel -> {
            session.order(new Order.StartChannel(channel.opened()));
            if (channel.closing() != null) {
              session.order(new Order.EndChannel(channel.id(), channel.closing()));
            }
          });
    } else if (data instanceof ChannelClosing closing) {
      markClosing(closing);
    } else if (data instanceof ChannelClosed closed) {
      close(closed);
    } else if (data instanceof Payload.CheckpointSaved
        && event.turn() == null
        && !session.channels.isEmpty()
        && (session.turn != null || !session.settings.turns())) {
      // A channel's checkpoint, beside an agent that works on.
      session.continuity = session.continuity.working();
    }
  }

  /** The agent would otherwise hear of a terminal only once it has closed. */
  void turnStarts() {
    session.channels.stream()
        .map(OpenChannel::opened)
        .filter(opened -> opened.kind() == ChannelKind.TERMINAL)
        .forEach(
            opened ->
                session.tell(
                    opened.by() + " has a terminal open in the workspace, and may change files."));
  }

  private void markClosing(ChannelClosing closing) {
    session.channels =
        session.channels.stream()
            .map(
                open ->
                    open.id().equals(closing.id())
                        ? new OpenChannel(open.opened(), open.openedAt(), closing.reason())
                        : open)
            .toList();
    session.order(new Order.EndChannel(closing.id(), closing.reason()));
  }

  private void close(ChannelClosed closed) {
    ChannelOpened opened = session.build().channel(closed.id()).orElseThrow().opened();
    session.channels =
        session.channels.stream().filter(open -> !open.id().equals(closed.id())).toList();
    if (!opened.kind().runsAProgram() || closed.unchanged()) {
      return;
    }
    if (closed.unsaved()) {
      session.continuity = session.continuity.working();
    }
    session.tell(
        opened.command() == null
            ? opened.by() + " used a terminal in the workspace, and may have changed files."
            : "%s ran a command in the workspace, which may have changed files: %s"
                .formatted(opened.by(), Text.oneLine(opened.command(), COMMAND_CHARS)));
  }
}
