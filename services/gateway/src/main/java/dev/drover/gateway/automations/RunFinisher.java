package dev.drover.gateway.automations;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.automations.RunRecord.Answered;
import dev.drover.gateway.automations.RunRecord.Cancelled;
import dev.drover.gateway.automations.RunRecord.Ended;
import dev.drover.gateway.automations.RunRecord.Outcome;
import dev.drover.gateway.automations.RunRecord.Paused;
import dev.drover.gateway.automations.RunRecord.Planned;
import dev.drover.gateway.automations.RunRecord.Source;
import dev.drover.gateway.automations.RunRecord.Started;
import dev.drover.gateway.forge.ForgeText;
import dev.drover.gateway.forge.OwnText;
import dev.drover.gateway.forge.Subject;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Futures;
import dev.drover.gateway.tasks.Tasks;
import dev.drover.gateway.webhook.AutomationPause;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.AutomationRun.Status;
import dev.drover.model.api.BatchView;
import dev.drover.model.api.NewBatch;
import dev.drover.model.api.Publication;
import dev.drover.model.api.TaskView;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.PullRequestLink;
import dev.drover.model.session.Session;
import io.vertx.core.Future;
import java.time.InstantSource;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Collects a run's result, publishes it and replies with it, and stores the run's end. */
final class RunFinisher {
  /** GitHub takes 65,536 in a comment. */
  private static final int ANSWER_CHARS = 50_000;

  /** How far the delivery of a result has come. */
  private record Delivery(Outcome outcome, @Nullable WorkspacePublished published) {}

  private final AutomationTopic topic;
  private final SessionLog sessions;
  private final RunAdmission admission;
  private final RunRepositories repositories;
  private final AutomationWiring.Parts parts;
  private final Function<AutomationPause, Future<Void>> onPause;
  private final InstantSource clock;

  RunFinisher(
      AutomationTopic topic,
      SessionLog sessions,
      RunAdmission admission,
      RunRepositories repositories,
      AutomationWiring.Parts parts,
      Function<AutomationPause, Future<Void>> onPause,
      InstantSource clock) {
    this.onPause = onPause;
    this.topic = topic;
    this.sessions = sessions;
    this.admission = admission;
    this.repositories = repositories;
    this.parts = parts;
    this.clock = clock;
  }

  /** A task stays in memory until it has stopped. */
  boolean isBusy(SessionId task) {
    Session session = sessions.active().get(task);
    return session != null && !session.isDone();
  }

  /** Whether {@link #collect} is worth a try. */
  boolean mayBeDone(Run run) {
    String batch = run.first(Started.class).orElseThrow().batch();
    return batch != null ? !parts.batches().isRunning(batch) : mayDeliver(run);
  }

  /** Publishing beside a turn would commit half of its work. */
  boolean mayDeliver(Run run) {
    return run.session().filter(this::isBusy).isEmpty();
  }

  Future<Void> collect(AutomationState state, Run run) {
    Started started = run.first(Started.class).orElseThrow();
    if (started.batch() != null) {
      return parts
          .batches()
          .summaryOf(started.batch())
          .compose(
              batch ->
                  batch.filter(view -> !view.done()).isPresent()
                      ? Future.succeededFuture()
                      : end(state, run, outcomeOf(batch)));
    }
    return parts
        .lookup()
        .find(run.session().orElseThrow(), task -> hasResult(task, started))
        .compose(
            found -> {
              if (found.isEmpty()) {
                return end(state, run, new Outcome(Status.CANCELLED, "Its task was deleted."));
              }
              return hasResult(found.get(), started)
                  ? parts
                      .results()
                      .withoutDiff(found.get())
                      .compose(view -> answer(state, run, found.get(), view))
                  : Future.succeededFuture();
            });
  }

  /** Each part is safe to repeat. A failure that {@code willPass} is left to the caller. */
  Future<Void> deliver(AutomationState state, Run run, Predicate<Throwable> willPass) {
    Answered answered = run.first(Answered.class).orElseThrow();
    Plan plan = run.first(Planned.class).orElseThrow().plan();
    BiFunction<Throwable, Delivery, Future<Delivery>> unlessPassing =
        (failure, instead) ->
            willPass.test(failure) ? Future.failedFuture(failure) : Future.succeededFuture(instead);

    Future<Delivery> published =
        answered.changed()
            ? Futures.attempt(() -> publish(state, run, requireNonNull(plan.publish())))
                .map(done -> new Delivery(answered.outcome(), done))
                .recover(
                    failure ->
                        unlessPassing.apply(
                            failure, new Delivery(failed("publishing", failure), null)))
            : Future.succeededFuture(new Delivery(answered.outcome(), null));
    return published
        .compose(
            done ->
                plan.reply()
                    ? reply(state, run, answered, done)
                        .map(done)
                        .recover(
                            failure ->
                                unlessPassing.apply(
                                    failure,
                                    done.outcome().status() == Status.SUCCEEDED
                                        ? new Delivery(
                                            failed("the reply", failure), done.published())
                                        : done))
                    : Future.succeededFuture(done))
        .compose(done -> end(state, run, done.outcome(), done.published()));
  }

  Future<Void> cancel(AutomationState state, Run run) {
    String by = run.first(Cancelled.class).orElseThrow().by();
    // The owner's rights do not matter here: whoever cancelled was allowed to.
    Call call = Call.onBehalfOf(new Caller(by, UserRole.ADMIN, null, null), null);
    Future<?> stopped = Futures.attempt(() -> stopWorkOf(state, run, call));
    return stopped.transform(
        done ->
            done.succeeded() || !Problem.willPass(done.cause())
                ? end(state, run, new Outcome(Status.CANCELLED, "It was cancelled by " + by + "."))
                : Future.failedFuture(done.cause()));
  }

  /** The webhooks' messages are stored first, so that a crash cannot lose them. */
  Future<Void> announcePause(AutomationState state, Run failed) {
    StoredAutomation stored = state.stored();
    Ended end = failed.ended().orElseThrow();
    SessionId task =
        requireNonNullElseGet(end.session(), () -> admission.taskOf(stored, failed.id()));
    return onPause
        .apply(new AutomationPause(stored.id(), failed.id(), task, end.at()))
        .compose(told -> topic.write(stored, failed.id(), new Paused(stored.period())));
  }

  Future<Void> end(AutomationState state, Run run, Outcome outcome) {
    return end(state, run, outcome, null);
  }

  private Future<Void> end(
      AutomationState state, Run run, Outcome outcome, @Nullable WorkspacePublished published) {
    if (!run.isOpen()) {
      return Future.succeededFuture();
    }
    Optional<Planned> planned = run.first(Planned.class);
    Optional<Started> started = run.first(Started.class);
    return topic.write(
        state.stored(),
        run.id(),
        new Ended(
            outcome,
            planned.isEmpty(),
            topic.table().latest(state).orElse(state).stored().period(),
            clock.instant(),
            started.flatMap(any -> run.session()).orElse(null),
            planned.map(Planned::continues).orElse(null),
            started.map(Started::batch).orElse(null),
            published == null ? null : published.branch(),
            published == null ? null : published.pullRequest()));
  }

  /** A crash may have come between the start and its record, so a plan is enough to look for it. */
  private Future<Void> stopWorkOf(AutomationState state, Run run, Call call) {
    Planned planned = run.first(Planned.class).orElse(null);
    if (planned == null || (planned.continues() != null && !run.has(Started.class))) {
      return Future.succeededFuture();
    }
    NewBatch batch = planned.plan().batch();
    return batch == null
        ? parts.commands().stop(requireNonNull(planned.session()), Tasks.CANCELLED, call).mapEmpty()
        : parts
            .batches()
            .idOf(batch, admission.callFor(state.stored(), run.id(), "start"))
            .compose(id -> parts.batches().cancel(id, call))
            .mapEmpty();
  }

  private Future<Void> answer(AutomationState state, Run run, Session task, TaskView view) {
    Optional<Plan> plan = run.first(Planned.class).map(Planned::plan);
    Outcome outcome = outcomeOf(view);
    boolean publishes = outcome.status() == Status.SUCCEEDED && plan.map(Plan::publish).isPresent();
    boolean replies = outcome.status() != Status.CANCELLED && plan.filter(Plan::reply).isPresent();
    if (!publishes && !replies) {
      return end(state, run, outcome);
    }
    Future<Boolean> changed =
        publishes ? parts.hasChanged().apply(task) : Future.succeededFuture(false);
    String answer = Text.abbreviate(requireNonNullElse(view.output(), ""), ANSWER_CHARS);
    return changed.compose(
        any -> topic.write(state.stored(), run.id(), new Answered(outcome, answer, any)));
  }

  private Future<WorkspacePublished> publish(AutomationState state, Run run, Publication how) {
    SessionId task = run.session().orElseThrow();
    Optional<Source> source = run.source();
    return parts
        .lookup()
        .get(task)
        .compose(
            session -> {
              // In another repository the same number is another issue.
              String cloned = session.settings().workspace().url();
              Long issue =
                  source
                      .filter(
                          from ->
                              cloned != null && DeliveryFilter.isSame(cloned, from.repository()))
                      .map(Source::subject)
                      .filter(subject -> subject.kind() == Subject.Kind.ISSUE)
                      .map(Subject::number)
                      .orElse(null);
              return parts
                  .pullRequests()
                  .publish(
                      task, how, issue, admission.callFor(state.stored(), run.id(), "publish"));
            });
  }

  /** A failure's reason may say more of the cluster than an issue's readers should know. */
  private Future<Void> reply(AutomationState state, Run run, Answered answered, Delivery done) {
    Source source = run.source().orElseThrow();
    PullRequestLink link = done.published() == null ? null : done.published().pullRequest();
    String text =
        done.outcome().status() != Status.SUCCEEDED
            ? "Drover could not finish this. The run `%s` of the automation `%s` says why."
                .formatted(run.id(), state.stored().id())
            : (answered.answer().isBlank()
                    ? "The agent has finished, and gave no answer."
                    : ForgeText.inert(answered.answer()))
                + (link == null ? "" : "\n\nPull request: " + link.url());
    return Futures.attempt(() -> repositories.forgeOf(state.stored(), source))
        .compose(
            forge ->
                OwnText.commentOnce(
                    forge, requireNonNull(source.subject()), "run/" + run.id(), text));
  }

  private static boolean hasResult(Session task, Started started) {
    Session.Result result = task.result();
    return task.hasStopped() || (task.isDone() && result != null && result.seq() > started.seq());
  }

  private static Outcome outcomeOf(TaskView task) {
    Failure error = task.error();
    if (task.status().equals("succeeded")) {
      return new Outcome(Status.SUCCEEDED, null);
    }
    boolean byAPerson =
        error == null ? !task.done() : Set.of("cancelled", "interrupted").contains(error.code());
    return new Outcome(
        byAPerson ? Status.CANCELLED : Status.FAILED,
        error != null ? error.message() : "Its task has ended as " + task.status() + ".");
  }

  private static Outcome outcomeOf(Optional<BatchView> found) {
    if (found.isEmpty()) {
      return new Outcome(Status.CANCELLED, "Its batch was removed.");
    }
    BatchView batch = found.get();
    if (batch.counts().failed() > 0) {
      return new Outcome(
          Status.FAILED,
          "%d of its batch's %d items have failed."
              .formatted(batch.counts().failed(), batch.counts().total()));
    }
    return batch.counts().cancelled() > 0
        ? new Outcome(Status.CANCELLED, batch.reason())
        : new Outcome(Status.SUCCEEDED, null);
  }

  private static Outcome failed(String what, Throwable failure) {
    return new Outcome(
        Status.FAILED,
        "The task succeeded, but %s failed. %s".formatted(what, Problem.of(failure).detail()));
  }
}
