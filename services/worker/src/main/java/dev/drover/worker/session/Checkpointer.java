package dev.drover.worker.session;

import dev.drover.agent.loop.Loop;
import dev.drover.model.CheckpointId;
import dev.drover.model.PromptId;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.RestorePoint;
import dev.drover.worker.workspace.WorkspaceRequests;
import dev.drover.worker.workspace.copy.ConversationFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds back each {@code turn.completed}, and the events after it, until the turn's checkpoint is
 * saved. Used on the session's loop.
 */
final class Checkpointer {
  private record Held(@Nullable PromptId turn, Payload event) {}

  private final String worker;
  private final int epoch;
  private final SessionWorkspace workspace;
  private final RestorePoint restorePoint;
  private final Loop loop;
  private final BiConsumer<@Nullable PromptId, Payload> log;
  private final Runnable onHoldChange;
  private final Supplier<Secrets> secrets;
  private final List<Held> held = new ArrayList<>();
  private CompletableFuture<Void> saving = CompletableFuture.completedFuture(null);
  private ConversationFiles conversation;
  private int lastNumber;
  private int changes;

  Checkpointer(
      String worker,
      int epoch,
      SessionWorkspace workspace,
      RestorePoint restorePoint,
      ConversationFiles conversation,
      Loop loop,
      BiConsumer<@Nullable PromptId, Payload> log,
      Runnable onHoldChange,
      Supplier<Secrets> secrets) {
    this.worker = worker;
    this.epoch = epoch;
    this.workspace = workspace;
    this.restorePoint = restorePoint;
    this.conversation = conversation;
    this.loop = loop;
    this.log = log;
    this.onHoldChange = onHoldChange;
    this.secrets = secrets;
  }

  ConversationFiles conversation() {
    return conversation;
  }

  /** Whether events wait for a checkpoint. Meanwhile the agent should not be read from. */
  boolean isHolding() {
    return !held.isEmpty();
  }

  /**
   * How many saves have found a change, or could not tell. A channel's change may be in any save
   * that was made while it was open.
   */
  int changes() {
    return changes;
  }

  /** Completes when nothing is held. */
  CompletableFuture<Void> settled() {
    return saving;
  }

  void pass(@Nullable PromptId turn, Payload event) {
    if (event instanceof ConversationUpdated updated) {
      conversation = conversation.withId(updated.id());
    }
    if (!isHolding() && !(event instanceof TurnCompleted)) {
      log.accept(turn, event);
      return;
    }
    held.add(new Held(turn, event));
    if (held.size() == 1) {
      onHoldChange.run();
      saving = save(turn).thenRun(this::release);
    }
  }

  /**
   * Writes {@code checkpoint.saved} and any warnings, and then completes on the loop, with false if
   * the save has failed.
   */
  CompletableFuture<Boolean> save(@Nullable PromptId turn) {
    CheckpointId id = new CheckpointId(epoch, ++lastNumber);
    ConversationFiles files = conversation;
    List<Payload> warnings = new ArrayList<>();

    // A turn can fail before a copy from an earlier epoch has been brought up to date.
    Function<WorkspaceRequests, Optional<CheckpointSaved>> work =
        requests -> {
          // A turn can pass a limit and end between two of the watch's looks.
          workspace.guard().check();
          return requests.isBehind(restorePoint)
              ? Optional.empty()
              : requests.save(id, files, warnings::add);
        };
    return workspace
        .submit(secrets.get(), new CompletableFuture<>(), work)
        .handleAsync(
            (saved, failure) -> {
              changes +=
                  failure == null && saved.filter(event -> event.bytes() == 0).isPresent() ? 0 : 1;
              if (failure == null) {
                warnings.forEach(warning -> log.accept(turn, warning));
                saved.ifPresent(event -> log.accept(turn, event));
              } else {
                log.accept(
                    turn,
                    Notice.warning(
                        "No checkpoint was saved, so this work is only on worker %s. %s"
                            .formatted(worker, Failures.explain(failure).getMessage())));
              }
              return failure == null;
            },
            loop);
  }

  private void release() {
    List<Held> due = List.copyOf(held);
    held.clear();
    due.forEach(each -> log.accept(each.turn(), each.event()));
    onHoldChange.run();
  }
}
