package dev.drover.model.session;

import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.ChannelOpened;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A command, a terminal or a port of a session.
 *
 * @param closing why it is to end, once that has been asked for
 * @deprecated Internal to Drover.
 */
@Deprecated
public record OpenChannel(ChannelOpened opened, Instant openedAt, @Nullable Failure closing) {
  public static final int MAX_PER_SESSION = 16;

  public String id() {
    return opened.id();
  }
}
