package dev.drover.gateway.channels;

import dev.drover.gateway.api.AboutSession;
import dev.drover.gateway.api.NoFields;
import dev.drover.gateway.api.OneSession;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Right;
import dev.drover.model.SessionId;
import dev.drover.model.api.ExecResult;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Commands and terminals. Run something in a session's sandbox. */
public final class ChannelOperations {
  /**
   * Asks for a command to be run in a session's workspace, with no input.
   *
   * @param command a script for {@code sh}, of at most 32 KiB
   * @param timeout by default 10m, and at most 24h
   */
  public record ExecRequest(SessionId session, String command, @Nullable Duration timeout)
      implements AboutSession {}

  /**
   * The output is not stored, so a repeat with the same idempotency key is refused instead of
   * answered.
   */
  public static final Operation<ExecRequest, ExecResult> EXEC =
      Operation.post("exec", "/v1/sessions/{session}/exec", ExecRequest.class, ExecResult.class)
          .summary("Run a command in the session's sandbox, at most once")
          .needs(Right.CONTROL_SESSION)
          .traits(Operation.Trait.ADDS_WORK, Operation.Trait.REPORTS_PROGRESS)
          .handledBy(Channels.class, Channels::exec);

  public static final Operation<OneSession, NoFields> CHANNEL =
      Operation.get("channel", "/v1/sessions/{session}/channel", OneSession.class, NoFields.class)
          .summary(
              "Open a WebSocket that carries one command, terminal, port or connection in the session's sandbox")
          .needs(Right.CONTROL_SESSION)
          .status(101)
          .traits(Operation.Trait.ADDS_WORK)
          .servedByItsFace();

  private ChannelOperations() {}
}
