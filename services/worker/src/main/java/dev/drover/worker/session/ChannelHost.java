package dev.drover.worker.session;

import dev.drover.agent.loop.Loop;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.event.Payload.ChannelClosed;
import dev.drover.worker.agents.KeyVariables;
import dev.drover.worker.channel.SessionChannels;
import dev.drover.worker.channel.Site;
import dev.drover.worker.redact.Redactor;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.git.CommandRunner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;

/**
 * Gives a session's channels its workspace, its secrets and its checkpoints. Used on the session's
 * loop.
 *
 * @param maySave whether a checkpoint that belongs to no turn is due now
 */
record ChannelHost(
    SessionId session,
    Loop loop,
    SessionWorkspace workspace,
    WorkspacePreparer preparer,
    Checkpointer checkpointer,
    Redactor redactor,
    BooleanSupplier maySave)
    implements SessionChannels.Host {
  @Override
  public boolean isReady() {
    return preparer.isReady();
  }

  @Override
  public CompletableFuture<Site> site(CompletableFuture<Void> cancelled) {
    return preparer
        .forPerson(cancelled)
        .thenCompose(
            place -> {
              CommandRunner commands = workspace.commands(redactor.secrets());
              return CompletableFuture.supplyAsync(
                  () ->
                      new Site(
                          session,
                          commands,
                          place.directory(),
                          KeyVariables.withoutKeys(commands.environment(), place.agent())),
                  threads());
            })
        .whenCompleteAsync(
            (site, failure) -> {
              if (failure == null) {
                redactor.learn(site.commands().secrets());
              }
            },
            loop);
  }

  @Override
  public Secrets secrets() {
    return redactor.secrets();
  }

  @Override
  public CompletableFuture<Boolean> save() {
    return !maySave.getAsBoolean()
        ? CompletableFuture.completedFuture(false)
        : checkpointer.save(null);
  }

  @Override
  public int changes() {
    return checkpointer.changes();
  }

  @Override
  public Executor threads() {
    return workspace.threads();
  }

  @Override
  public DroverException explain(Throwable failure) {
    return Failures.explain(failure);
  }

  @Override
  public void write(ChannelClosed closed) {
    checkpointer.pass(null, closed);
  }
}
