package dev.drover.worker.session;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.loop.Loop;
import dev.drover.model.DroverException;
import dev.drover.model.PromptId;
import dev.drover.model.event.Check;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckStarted;
import dev.drover.model.event.Payload.JobCompleted;
import dev.drover.model.event.Payload.JobStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.UsageUpdated;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Verify;
import dev.drover.model.session.Order;
import dev.drover.platform.schema.OutputSchema;
import dev.drover.worker.check.CheckRun;
import dev.drover.worker.redact.Secrets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds back the end of a turn whose agent has succeeded, until the session's check and the task's
 * schema have judged it. Other events pass meanwhile. Used on the session's loop.
 */
final class TurnChecker {
  /** What the checker needs of its session. */
  interface Host {
    /** The agent that has had the turn. */
    AgentDescriptor agent();

    Secrets secrets();

    /** Saves a checkpoint that belongs to no turn. Call it on the loop. */
    CompletableFuture<Void> save();

    /** The turn's end as it is to be written, if it is to be. */
    Optional<TurnCompleted> conclude(TurnCompleted judged);

    void publish(@Nullable PromptId turn, Payload event);
  }

  /**
   * The running turn.
   *
   * @param steering the prompts that have joined it, and end as it does
   */
  private record Turn(
      PromptId id,
      Order.Attempt attempt,
      CompletableFuture<Void> cancelled,
      List<PromptId> steering) {}

  private final SessionWorkspace workspace;
  private final @Nullable JsonNode schema;
  private final Loop loop;
  private final Host host;
  private final Set<String> backgroundJobs = new HashSet<>();
  private @Nullable Turn turn;
  private CompletableFuture<Void> judging = CompletableFuture.completedFuture(null);

  TurnChecker(SessionWorkspace workspace, @Nullable JsonNode schema, Loop loop, Host host) {
    this.workspace = workspace;
    this.schema = schema;
    this.loop = loop;
    this.host = host;
  }

  void begin(Order.Run order) {
    turn =
        order.attempt() == null
            ? null
            : new Turn(
                order.prompt().id(), order.attempt(), new CompletableFuture<>(), new ArrayList<>());
  }

  /** Ends that turn's check, or keeps it from starting. */
  void interrupt(@Nullable PromptId id) {
    if (turn != null && turn.id().equals(id)) {
      turn.cancelled().complete(null);
    }
  }

  /** Completes when nothing is held. */
  CompletableFuture<Void> settled() {
    return judging;
  }

  /** Takes the agent's events once their checkpoint is saved. */
  void pass(@Nullable PromptId id, Payload event) {
    if (event instanceof JobStarted job) {
      backgroundJobs.add(job.id());
    } else if (event instanceof JobCompleted job) {
      backgroundJobs.remove(job.id());
    }
    Turn running = turn;
    if (running == null
        || id == null
        || !(event instanceof TurnCompleted end)
        || end.status() != TurnStatus.SUCCEEDED) {
      host.publish(id, event);
    } else if (!id.equals(running.id())) {
      running.steering().add(id);
    } else {
      judging =
          check(running, end)
              .thenCompose(checked -> validate(running, checked))
              .handleAsync(
                  (judged, failure) -> {
                    finish(
                        running,
                        failure == null
                            ? judged
                            : end.endedAs(TurnStatus.FAILED, failureOf(Failures.explain(failure))));
                    return null;
                  },
                  loop);
    }
  }

  private CompletableFuture<TurnCompleted> check(Turn running, TurnCompleted end) {
    Verify verify = running.attempt().verify();
    if (verify == null) {
      return CompletableFuture.completedFuture(end);
    }
    if (running.cancelled().isDone()) {
      return CompletableFuture.completedFuture(end.endedAs(TurnStatus.INTERRUPTED, null));
    }
    int attempt = running.attempt().number();
    host.publish(
        running.id(), new CheckStarted(verify.command(), attempt, verify.attemptsOrDefault()));
    if (end.usage() != null) {
      // If the worker is lost during the check, this is what the turn has cost.
      host.publish(running.id(), new UsageUpdated(end.usage()));
    }
    AgentDescriptor agent = host.agent();
    boolean agentRests = backgroundJobs.isEmpty();
    Consumer<Payload> events = event -> loop.execute(() -> host.publish(running.id(), event));
    AtomicReference<@Nullable CheckRun> started = new AtomicReference<>();
    // The job's own commands are not cancelled, so that it tidies up after an interrupt too.
    return workspace
        .submit(
            host.secrets(),
            new CompletableFuture<>(),
            requests -> {
              CheckRun run =
                  new CheckRun(requests.prepared(), verify, agent, running.cancelled(), events);
              started.set(run);
              Check verdict = run.run(agentRests);
              workspace.guard().check();
              return verdict;
            })
        .handle(
            (verdict, failure) -> {
              if (failure == null) {
                return judged(end, verdict, attempt < verify.attemptsOrDefault());
              }
              // The agent cannot mend what keeps the check from running, so it gets no other
              // attempt.
              return running.cancelled().isDone()
                  ? end.endedAs(TurnStatus.INTERRUPTED, null)
                  : judged(
                      end,
                      Check.failed(
                          "The check could not be run. " + Failures.explain(failure).getMessage(),
                          ""),
                      false);
            })
        .thenComposeAsync(checked -> saveAfter(started.get()).thenApply(saved -> checked), loop);
  }

  /** So that a fork, a report and another worker have the files that a diff shows. */
  private CompletableFuture<Void> saveAfter(@Nullable CheckRun run) {
    return run != null && run.hasLeftFiles()
        ? host.save()
        : CompletableFuture.completedFuture(null);
  }

  private CompletableFuture<TurnCompleted> validate(Turn running, TurnCompleted end) {
    JsonNode wanted = schema;
    if (wanted == null || end.status() != TurnStatus.SUCCEEDED) {
      return CompletableFuture.completedFuture(end);
    }
    Secrets secrets = host.secrets();
    return CompletableFuture.supplyAsync(
        () -> {
          // The task's result is read from the answer as the log has it.
          List<String> problems =
              OutputSchema.of(wanted)
                  .read(secrets.redact(requireNonNullElse(end.text(), "")))
                  .problems();
          return problems.isEmpty()
              ? end
              : rejected(
                  end,
                  new Failure(
                      Failure.INVALID_OUTPUT,
                      "The answer does not fit the schema. " + String.join(" ", problems)),
                  running.attempt().repairs());
        },
        workspace.threads());
  }

  private void finish(Turn running, TurnCompleted judged) {
    turn = null;
    host.conclude(judged)
        .ifPresent(
            end -> {
              running
                  .steering()
                  .forEach(
                      prompt ->
                          host.publish(
                              prompt,
                              new TurnCompleted(end.status(), end.text(), end.error(), null)));
              host.publish(running.id(), end);
            });
  }

  private static TurnCompleted judged(TurnCompleted end, Check verdict, boolean mayTryAgain) {
    return verdict.passed()
        ? end.withCheck(verdict)
        : rejected(
            end.withCheck(verdict),
            new Failure(Failure.CHECK_FAILED, String.valueOf(verdict.reason())),
            mayTryAgain);
  }

  private static TurnCompleted rejected(TurnCompleted end, Failure why, boolean continues) {
    TurnCompleted failed = end.endedAs(TurnStatus.FAILED, why);
    return continues ? failed.continuing(null) : failed;
  }

  private static Failure failureOf(DroverException cause) {
    return new Failure(cause.code(), String.valueOf(cause.getMessage()));
  }
}
