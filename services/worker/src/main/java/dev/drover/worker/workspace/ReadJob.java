package dev.drover.worker.workspace;

import dev.drover.model.SessionId;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.git.CommandEnvironment;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Confinement;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Answers a request that only reads, beside the session's queue. If the copy is missing or behind,
 * it queues an update, and reads as soon as that or any other job has brought the copy up to date.
 */
final class ReadJob implements RequestJob {
  private static final Duration POLL = Duration.ofMillis(100);

  /** A client whose own time-out has passed asks again at once, and must not start from nothing. */
  private static final Duration UPDATE_GRACE = Duration.ofSeconds(1);

  private final Workspaces workspaces;
  private final Readers readers;
  private final WorkerRequest.WorkspaceRequest question;
  private final SessionId session;
  private final Supplier<CommandEnvironment> environment;
  private final CommandRunner updateCommands;
  private final CompletableFuture<Object> result = new CompletableFuture<>();
  private final Semaphore wakeUps = new Semaphore(0);
  private volatile boolean cancelled;
  private volatile @Nullable CommandRunner reading;
  private volatile @Nullable CompletableFuture<?> update;

  ReadJob(
      Workspaces workspaces,
      WorkerRequest.WorkspaceRequest question,
      Supplier<CommandEnvironment> environment) {
    this.workspaces = workspaces;
    this.readers = workspaces.readers;
    this.question = question;
    this.session = question.site().session();
    this.environment = environment;
    this.updateCommands = workspaces.newCommandRunner(environment);
  }

  RequestJob start() {
    result.completeAsync(this::run, workspaces.threads());
    return this;
  }

  @Override
  public CompletableFuture<Object> result() {
    return result;
  }

  @Override
  public String doing() {
    CommandRunner commands = reading;
    if (commands != null) {
      return "The worker is " + commands.doing() + ".";
    }
    return readers.isFull(session)
        ? "Waiting for other reads of the workspace."
        : workspaces.queues.progressOf(session, updateCommands);
  }

  @Override
  public void cancel() {
    cancelled = true;
    Optional.ofNullable(reading).ifPresent(CommandRunner::cancel);
    wakeUps.release();
  }

  private Object run() {
    readers.arrive(session);
    try {
      while (!cancelled) {
        Optional<Object> answer = attempt();
        if (answer.isPresent()) {
          return answer.get();
        }
        wakeUps.tryAcquire(POLL.toMillis(), TimeUnit.MILLISECONDS);
      }
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    } finally {
      readers.leave(session);
      giveUpUpdate();
    }
    throw CommandRunner.interrupted();
  }

  /** Empty if the copy cannot be read yet, or was replaced meanwhile. */
  private Optional<Object> attempt() {
    LocalCopy copy = workspaces.copyToRead(session);
    CommandRunner commands = workspaces.newCommandRunner(() -> environmentFor(copy));
    if (!readers.tryBegin(session, commands)) {
      return Optional.empty();
    }
    Optional<Object> answer = Optional.empty();
    try {
      CopyUpdater updater = new CopyUpdater(copy, commands, workspaces);
      boolean updated = isUpdated();
      Optional<LocalCopy.Metadata> current =
          updater.ifUpToDate(RestorePoint.of(question.site()), updated);
      if (current.isEmpty()) {
        if (update == null || updated) {
          askForUpdate();
        }
        return Optional.empty();
      }
      reading = commands;
      WorkspaceAnswers answers = new WorkspaceAnswers(copy, commands, workspaces, updater);
      // A read may run beside a turn.
      answer =
          current
              .filter(metadata -> !cancelled)
              .map(metadata -> answers.answer(question, metadata, () -> AgentActivity.WORKING))
              .filter(made -> !commands.isCancelled());
      return answer;
    } catch (RuntimeException failure) {
      if (commands.isCancelled()) {
        return Optional.empty();
      }
      throw failure;
    } finally {
      reading = null;
      readers.end(commands);
      if (answer.isPresent()) {
        // A diff leaves an object for each changed file, and its answer need not wait for them to
        // go.
        result.thenRunAsync(() -> Disk.delete(copy.temporary()), workspaces.threads());
      } else {
        Disk.delete(copy.temporary());
      }
    }
  }

  private CommandEnvironment environmentFor(LocalCopy copy) {
    CommandEnvironment usual = environment.get();
    Confinement confinement = usual.confinement();
    return confinement == null
        ? usual
        : new CommandEnvironment(
            usual.environment(),
            usual.secrets(),
            confinement.and(copy.temporary()),
            usual.identity(),
            usual.formerHome());
  }

  /** Throws what the update failed with. */
  private boolean isUpdated() {
    CompletableFuture<?> asked = update;
    return asked != null && asked.isDone() && asked.join() != null;
  }

  private void askForUpdate() {
    CompletableFuture<?> asked =
        workspaces.submit(
            session,
            updateCommands,
            requests -> {
              updateCommands.checkNotCancelled();
              return requests.upToDate(RestorePoint.of(question.site()));
            });
    update = asked;
    asked.whenComplete((done, failure) -> wakeUps.release());
  }

  /** An update goes on for as long as any read of the session may be waiting for it. */
  private void giveUpUpdate() {
    CompletableFuture<?> asked = update;
    if (asked != null && !asked.isDone()) {
      CompletableFuture.delayedExecutor(
              UPDATE_GRACE.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
          .execute(
              () -> {
                if (readers.isWanted(session)) {
                  giveUpUpdate();
                } else {
                  updateCommands.cancel();
                }
              });
    }
  }
}
