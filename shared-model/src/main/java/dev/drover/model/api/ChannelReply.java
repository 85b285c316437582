package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import org.jspecify.annotations.Nullable;

/**
 * A text frame that a gateway sends on a channel's WebSocket. Binary frames are output, after a
 * byte that is {@link #STDOUT} or {@link #STDERR}.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
  @JsonSubTypes.Type(name = "waiting", value = ChannelReply.Waiting.class),
  @JsonSubTypes.Type(name = "ready", value = ChannelReply.Ready.class),
  @JsonSubTypes.Type(name = "exit", value = ChannelReply.Exit.class),
  @JsonSubTypes.Type(name = "error", value = ChannelReply.Failed.class)
})
public sealed interface ChannelReply {
  /** Also marks what a terminal shows, and what a server sends. */
  byte STDOUT = 1;

  byte STDERR = 2;

  /** Why it has not started yet. */
  record Waiting(String reason) implements ChannelReply {}

  /** It has started. */
  record Ready() implements ChannelReply {}

  /**
   * The last frame, after all output.
   *
   * @param exitCode absent for a connection
   */
  record Exit(
      @Nullable Integer exitCode, @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean timedOut)
      implements ChannelReply {}

  /** The last frame, if it was refused or cut short. */
  record Failed(String code, String message) implements ChannelReply {}
}
