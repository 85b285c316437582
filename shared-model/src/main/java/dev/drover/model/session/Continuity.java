package dev.drover.model.session;

import dev.drover.model.CheckpointId;
import dev.drover.model.PromptId;
import dev.drover.model.event.Failure;
import dev.drover.model.event.OnLost;
import dev.drover.model.event.TurnStatus;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a session goes on from when it changes workers or agents.
 *
 * @param checkpoint the latest
 * @param unsaved work has begun since then, which only the last worker's disk has
 * @param followUp a turn that was lost or parked, whose follow-up prompt is due
 * @param losses how many turns in a row were lost
 * @param edits what people have changed since the checkpoint, oldest first
 * @param formerAgent whose conversation it has, from a change of agent until the next epoch
 * @param briefingDue its agent has yet to be told of the turns before its own
 * @param workspaceError why the last attempt to make or restore its workspace failed. No rule reads
 *     it.
 * @deprecated Internal to Drover. It stays only for compatibility.
 */
@Deprecated
public record Continuity(
    @Nullable CheckpointId checkpoint,
    boolean unsaved,
    @Nullable PromptId followUp,
    int losses,
    List<Edit> edits,
    @Nullable String formerAgent,
    boolean briefingDue,
    @Nullable Failure workspaceError) {
  static final Continuity NONE = new Continuity(null, false, null, 0);

  /** A turn that kills its worker must not go on to kill them all. */
  private static final int MAX_FOLLOW_UPS = 3;

  public Continuity(
      @Nullable CheckpointId checkpoint, boolean unsaved, @Nullable PromptId followUp, int losses) {
    this(checkpoint, unsaved, followUp, losses, List.of(), null, false);
  }

  public Continuity(
      @Nullable CheckpointId checkpoint,
      boolean unsaved,
      @Nullable PromptId followUp,
      int losses,
      List<Edit> edits,
      @Nullable String formerAgent,
      boolean briefingDue) {
    this(checkpoint, unsaved, followUp, losses, edits, formerAgent, briefingDue, null);
  }

  /** Whether the checkpoint holds all that its agent has done. */
  public boolean isSaved() {
    return checkpoint != null && !unsaved;
  }

  /** Whether a turn that is lost now gets a follow-up. */
  public boolean followsUpALoss(@Nullable OnLost policy) {
    return policy == OnLost.CONTINUE && losses < MAX_FOLLOW_UPS;
  }

  Continuity working() {
    return new Continuity(
        checkpoint, true, followUp, losses, edits, formerAgent, briefingDue, workspaceError);
  }

  Continuity savedAs(CheckpointId latest) {
    return new Continuity(
        latest, false, followUp, losses, List.of(), formerAgent, briefingDue, workspaceError);
  }

  Continuity after(PromptId turn, TurnStatus status, @Nullable OnLost policy) {
    boolean lost = status == TurnStatus.LOST;
    boolean due =
        lost ? followsUpALoss(policy) : status == TurnStatus.INTERRUPTED && turn.equals(followUp);
    return new Continuity(
        checkpoint,
        unsaved,
        due ? turn : null,
        lost ? losses + 1 : 0,
        edits,
        formerAgent,
        briefingDue,
        workspaceError);
  }

  Continuity withFollowUp(@Nullable PromptId turn) {
    return new Continuity(
        checkpoint, unsaved, turn, losses, edits, formerAgent, briefingDue, workspaceError);
  }

  Continuity with(Edit latest) {
    List<Edit> all =
        Stream.concat(
                edits.stream().filter(edit -> !edit.path().equals(latest.path())),
                Stream.of(latest))
            .toList();
    return new Continuity(
        checkpoint, unsaved, followUp, losses, all, formerAgent, briefingDue, workspaceError);
  }

  Continuity withFormerAgent(@Nullable String agent) {
    return new Continuity(
        checkpoint, unsaved, followUp, losses, edits, agent, briefingDue, workspaceError);
  }

  Continuity withBriefing(boolean due) {
    return new Continuity(
        checkpoint, unsaved, followUp, losses, edits, formerAgent, due, workspaceError);
  }

  Continuity withWorkspaceError(@Nullable Failure error) {
    return new Continuity(
        checkpoint, unsaved, followUp, losses, edits, formerAgent, briefingDue, error);
  }
}
