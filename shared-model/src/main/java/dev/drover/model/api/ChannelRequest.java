package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A text frame that a client sends on a channel's WebSocket. Binary frames are its input. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
  @JsonSubTypes.Type(name = "exec", value = ChannelRequest.Exec.class),
  @JsonSubTypes.Type(name = "terminal", value = ChannelRequest.Terminal.class),
  @JsonSubTypes.Type(name = "port", value = ChannelRequest.Port.class),
  @JsonSubTypes.Type(name = "connection", value = ChannelRequest.Connection.class),
  @JsonSubTypes.Type(name = "resize", value = ChannelRequest.Resize.class),
  @JsonSubTypes.Type(name = "eof", value = ChannelRequest.Eof.class)
})
public sealed interface ChannelRequest {
  /** The most that a binary frame may hold. */
  int MAX_INPUT_BYTES = 64 * 1024;

  /** The first frame, which says what the socket is for. */
  sealed interface Opening extends ChannelRequest {}

  /**
   * Runs a command.
   *
   * @param command for {@code sh}
   * @param timeout with none, it runs for as long as the socket is open
   */
  record Exec(String command, @Nullable Duration timeout) implements Opening {}

  /**
   * Opens a terminal.
   *
   * @param term the value of TERM, by default {@code xterm-256color}
   * @param command for {@code sh}, in place of an interactive shell
   */
  record Terminal(int columns, int rows, @Nullable String term, @Nullable String command)
      implements Opening {
    /** The most columns, and the most rows. */
    public static final int MAX_SIZE = 1000;
  }

  /** Holds a port open for its caller's connections, and carries no bytes itself. */
  record Port(int port) implements Opening {}

  /** One TCP connection to a port that the caller holds open. */
  record Connection(int port) implements Opening {}

  /** The terminal has a new size. */
  record Resize(int columns, int rows) implements ChannelRequest {}

  /** No more input follows. Output goes on. */
  record Eof() implements ChannelRequest {}
}
