package dev.drover.model.api;

import dev.drover.model.Text;
import dev.drover.model.event.ChannelKind;
import dev.drover.model.event.Payload.ChannelOpened;
import dev.drover.model.session.OpenChannel;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A command, a terminal or a port that a person has open in a session.
 *
 * @param by who opened the channel
 * @param command the first 200 characters of the command
 */
public record ChannelView(
    String id,
    ChannelKind kind,
    String by,
    @Nullable String command,
    @Nullable Integer port,
    Instant openedAt) {
  private static final int COMMAND_CHARS = 200;

  static ChannelView of(OpenChannel channel) {
    ChannelOpened opened = channel.opened();
    return new ChannelView(
        opened.id(),
        opened.kind(),
        opened.by(),
        opened.command() == null ? null : Text.abbreviate(opened.command(), COMMAND_CHARS),
        opened.port(),
        channel.openedAt());
  }
}
