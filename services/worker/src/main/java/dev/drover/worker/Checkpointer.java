package dev.drover.worker;

import dev.drover.agent.loop.Loop;
import dev.drover.model.CheckpointId;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Settings;
import dev.drover.model.session.Order;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.Conversation;
import dev.drover.worker.workspace.Desk;
import dev.drover.worker.workspace.Footing;
import dev.drover.worker.workspace.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stands between an agent and the log, and holds each turn's end back until the turn is saved. Used
 * on the session's loop.
 */
final class Checkpointer {
  private record Held(@Nullable PromptId turn, Payload event) {}

  private final SessionId session;
  private final int epoch;
  private final Facilities worker;
  private final Settings settings;
  private final Footing footing;
  private final Loop loop;
  private final BiConsumer<@Nullable PromptId, Payload> log;
  private final Runnable onHoldChange;
  private final Supplier<Secrets> secrets;
  private final List<Held> held = new ArrayList<>();
  private CompletableFuture<Void> saving = CompletableFuture.completedFuture(null);
  private Conversation conversation;
  private int taken;

  Checkpointer(
      SessionId session,
      int epoch,
      Order.Open open,
      Facilities worker,
      Loop loop,
      BiConsumer<@Nullable PromptId, Payload> log,
      Runnable onHoldChange,
      Supplier<Secrets> secrets) {
    this.secrets = secrets;
    this.session = session;
    this.epoch = epoch;
    this.worker = worker;
    this.settings = open.settings();
    this.footing = Footing.of(open);
    this.loop = loop;
    this.log = log;
    this.onHoldChange = onHoldChange;
    this.conversation =
        new Conversation(
            worker
                .setup()
                .agents
                .descriptorOf(settings.agent())
                .map(agent -> agent.profile().state())
                .orElse(List.of()),
            open.conversation());
  }

  Conversation conversation() {
    return conversation;
  }

  /** While it is, the agent should not be read from. */
  boolean isHolding() {
    return !held.isEmpty();
  }

  /** Completes when nothing is held. */
  CompletableFuture<Void> settled() {
    return saving;
  }

  void pass(@Nullable PromptId turn, Payload event) {
    if (event instanceof ConversationUpdated updated) {
      conversation = new Conversation(conversation.paths(), updated.id());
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

  /** Writes {@code checkpoint.saved} or a warning, and then completes on the loop. */
  CompletableFuture<Void> save(@Nullable PromptId turn) {
    CheckpointId id = new CheckpointId(epoch, ++taken);
    Conversation files = conversation;
    Job job = worker.newJob(session, settings, secrets.get());
    // A turn can fail before a copy from an earlier epoch has been brought up to date.
    Function<Desk, Optional<CheckpointSaved>> work =
        desk -> desk.isBehind(footing) ? Optional.empty() : desk.save(id, files);
    return worker
        .workspaces()
        .submit(session, job, work)
        .handleAsync(
            (saved, failure) -> {
              if (failure == null) {
                saved.ifPresent(event -> log.accept(turn, event));
              } else {
                log.accept(
                    turn,
                    Notice.warning(
                        "No checkpoint was saved, so this work is only on worker %s. %s"
                            .formatted(
                                worker.settings().id(), Facilities.explain(failure).getMessage())));
              }
              return null;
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
