package dev.drover.gateway.workspace;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.CheckpointId;
import dev.drover.model.DroverException;
import dev.drover.model.PromptId;
import dev.drover.model.Text;
import dev.drover.model.api.NewRewind;
import dev.drover.model.api.RewindPreview;
import dev.drover.model.api.WorkspaceChanges;
import dev.drover.model.event.Lineage;
import dev.drover.model.event.RewindScope;
import dev.drover.model.event.RewoundMemory;
import dev.drover.model.event.SeqRange;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Roster;
import dev.drover.model.session.Session;
import dev.drover.platform.log.TurnHistory;
import dev.drover.platform.log.TurnSummary;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one rewind does, as the session's log decides it. Pure.
 *
 * @param then the session at the point to go back to
 * @param target the checkpoint that holds that point
 * @param undoes the number of the rewind that it undoes
 * @param turns all that have finished, whether or not they were taken back
 */
record RewindPlan(
    Session now,
    Session then,
    CheckpointId target,
    RewindScope what,
    @Nullable PromptId turn,
    @Nullable Integer undoes,
    List<TurnSummary> turns) {

  /** The event lists them all, and must stay far below the size at which events are cut. */
  private static final int MAX_RANGES = 500;

  private static final int PROMPT_CHARS = 200;

  /** Throws if the log has no such point. */
  static RewindPlan of(Session now, NewRewind asked, TurnHistory.Past past) {
    RewindPlan plan = asked.undo() ? toUndo(now, asked, past) : toTurn(now, asked, past);
    RewindRules.checkScope(now, plan.what);
    if (plan.takenBack().size() > MAX_RANGES) {
      throw ErrorCode.TOO_LARGE.exception(
          "The conversation has %d gaps from earlier rewinds, and can have no more. Fork it at the turn that you want."
              .formatted(MAX_RANGES));
    }
    return plan;
  }

  private static RewindPlan toTurn(Session now, NewRewind asked, TurnHistory.Past past) {
    PromptId turn = requireNonNull(asked.turn());
    Session then = past.atTurn();
    if (then == null) {
      throw noEndOf(turn, now, past.turns());
    }
    if (!then.continuity().isSaved()) {
      throw ErrorCode.NO_CHECKPOINT.exception(
          "Turn %s ended without a checkpoint. Rewind to an earlier one.".formatted(turn));
    }
    return new RewindPlan(
        now,
        then,
        requireNonNull(then.continuity().checkpoint()),
        requireNonNullElse(asked.what(), RewindScope.BOTH),
        turn,
        null,
        past.turns());
  }

  private static DroverException noEndOf(PromptId turn, Session now, List<TurnSummary> turns) {
    TurnSummary known =
        turns.stream().filter(each -> each.prompt().id().equals(turn)).findFirst().orElse(null);
    Lineage origin = now.settings().forkedFrom();
    if (known == null) {
      return ErrorCode.TURN_NOT_FOUND.exception(
          "The session has no finished turn %s, or its events are no longer kept. Give a turn's whole id."
              .formatted(turn));
    }
    return ErrorCode.NO_CHECKPOINT.exception(
        origin != null && known.seq() == 0
            ? "Turn %s ran before this fork began, so only its original has that turn's checkpoint. Fork %s at that turn."
                .formatted(turn, origin.session())
            : "Turn %s was imported, so it has no checkpoint. Rewind to a turn that ran in Drover."
                .formatted(turn));
  }

  private static RewindPlan toUndo(Session now, NewRewind asked, TurnHistory.Past past) {
    TurnHistory.Rewind undone = past.rewind();
    if (undone == null) {
      throw ErrorCode.CONFLICT.exception(
          "The session has no rewind %sto undo, or its event is no longer kept."
              .formatted(asked.number() == null ? "" : asked.number() + " "));
    }
    return new RewindPlan(
        now,
        undone.before(),
        undone.event().before(),
        requireNonNullElse(asked.what(), undone.event().what()),
        null,
        undone.event().number(),
        past.turns());
  }

  /** The parts of the log that are out of the conversation afterwards. */
  List<SeqRange> takenBack() {
    if (!what.hasConversation()) {
      return now.takenBack();
    }
    long point = then.span().lastSeq();
    Stream<SeqRange> since =
        turns.stream().anyMatch(each -> each.seq() > point)
            ? Stream.of(new SeqRange(point, now.span().lastSeq()))
            : Stream.empty();
    return Stream.concat(then.takenBack().stream(), since).toList();
  }

  /**
   * What each agent remembers afterwards. A conversation that the checkpoint does not hold may live
   * on elsewhere, with the later turns in it, so its agent begins another.
   *
   * @param isSaved whether the target holds the conversation with this id
   */
  List<RewoundMemory> memories(Predicate<String> isSaved) {
    if (!what.hasConversation()) {
      return List.of();
    }
    return memoriesOf(then).stream()
        .map(
            memory ->
                memory.conversation() == null || isSaved.test(memory.conversation())
                    ? memory
                    : RewoundMemory.blank(memory.agent()))
        .toList();
  }

  /** That of the working agent comes first. */
  static List<RewoundMemory> memoriesOf(Session session) {
    Roster roster = requireNonNullElse(session.roster(), Roster.NONE);
    boolean due = session.continuity().briefingDue();
    long toldUpTo = due ? roster.toldUpTo() : session.span().lastSeq();
    RewoundMemory working =
        new RewoundMemory(
            session.workingAgent(),
            session.conversation(),
            due,
            session.conversation() == null ? 0 : toldUpTo);
    return Stream.concat(
            Stream.of(working),
            roster.resting().stream()
                .map(
                    other ->
                        new RewoundMemory(
                            other.agent(), other.conversation(), true, other.toldUpTo())))
        .toList();
  }

  RewindPreview preview(@Nullable WorkspaceChanges changes, Predicate<String> isSaved) {
    List<SeqRange> after = takenBack();
    List<TurnSummary> leaving = onlyIn(after, now.takenBack());
    RewindPreview.ReturnedPrompt prompt =
        leaving.stream()
            .map(TurnSummary::prompt)
            .filter(sent -> sent.cause() == null)
            .findFirst()
            .map(sent -> new RewindPreview.ReturnedPrompt(sent.text(), sent.attachments()))
            .orElse(null);
    return new RewindPreview(
        what,
        undoes,
        inShort(leaving),
        inShort(onlyIn(now.takenBack(), after)),
        changes,
        prompt,
        warnings(isSaved));
  }

  private List<TurnSummary> onlyIn(List<SeqRange> these, List<SeqRange> notThose) {
    return turns.stream()
        .filter(each -> SeqRange.anyHolds(these, each.seq()))
        .filter(each -> !SeqRange.anyHolds(notThose, each.seq()))
        .toList();
  }

  private static List<RewindPreview.AffectedTurn> inShort(List<TurnSummary> turns) {
    return turns.stream()
        .map(TurnSummary::prompt)
        .map(
            sent ->
                new RewindPreview.AffectedTurn(sent.id(), Text.oneLine(sent.text(), PROMPT_CHARS)))
        .toList();
  }

  private List<String> warnings(Predicate<String> isSaved) {
    List<String> warnings = new ArrayList<>();
    if (!now.channels().isEmpty()) {
      warnings.add("The session's open commands, terminals and ports are closed.");
    }
    if (!now.jobs().isEmpty()) {
      warnings.add("The agent's background jobs are ended.");
    }
    boolean isAhead =
        now.continuity().unsaved()
            || !now.continuity().edits().isEmpty()
            || !now.news().isEmpty()
            || now.channels().stream().anyMatch(open -> open.opened().kind().runsAProgram());
    if (what.hasFiles() && isAhead) {
      warnings.add(
          "Any change since the last checkpoint, such as an edit or a rebase, is not listed and is taken back too. An undo brings it back.");
    }
    if (what.hasConversation()) {
      memoriesOf(then).stream()
          .filter(memory -> memory.conversation() != null && !isSaved.test(memory.conversation()))
          .map(
              memory ->
                  "No checkpoint holds the memory of %s, so it begins a new conversation, with a digest of the turns that stay."
                      .formatted(memory.agent()))
          .forEach(warnings::add);
    }
    return warnings;
  }
}
