package dev.drover.gateway.workspace;

import static dev.drover.gateway.api.Operation.Trait.ADDS_WORK;
import static dev.drover.gateway.api.Operation.Trait.IDEMPOTENT;
import static dev.drover.gateway.api.Operation.Trait.REPORTS_PROGRESS;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.drover.gateway.api.AboutSession;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Right;
import dev.drover.model.SessionId;
import dev.drover.model.api.NewRewind;
import dev.drover.model.api.Receipt;
import dev.drover.model.api.RewindPreview;

/** Rewinding. Put a session back to the end of an earlier turn. */
public final class RewindOperations {
  record Rewind(SessionId session, @JsonUnwrapped NewRewind rewind) implements AboutSession {}

  private static final String PATH = "/v1/sessions/{session}/rewind";

  /** It takes the same fields as the {@code POST}. */
  static final Operation<Rewind, RewindPreview> PREVIEW =
      Operation.get("previewRewind", PATH, Rewind.class, RewindPreview.class)
          .summary("Say what a rewind would change")
          .needs(Right.READ_SESSION)
          .handledBy(
              Rewinder.class,
              (rewinder, in, call) -> rewinder.preview(in.session(), in.rewind(), call));

  /** The reply comes once the session is rewound. */
  static final Operation<Rewind, Receipt> REWIND =
      Operation.post("rewind", PATH, Rewind.class, Receipt.class)
          .summary("Put the files and the conversation back to the end of a turn, or undo that")
          .needs(Right.CONTROL_SESSION)
          .status(202)
          .traits(IDEMPOTENT, ADDS_WORK, REPORTS_PROGRESS)
          .handledBy(
              Rewinder.class,
              (rewinder, in, call) -> rewinder.rewind(in.session(), in.rewind(), call));

  private RewindOperations() {}
}
