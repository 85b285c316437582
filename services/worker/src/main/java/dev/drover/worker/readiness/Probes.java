package dev.drover.worker.readiness;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.probe.Examination;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.api.Abilities;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.capabilities.ProbeResult;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.worker.egress.SessionProxy;
import dev.drover.worker.provision.ProvisionRequest;
import dev.drover.worker.provision.ProvisionedAgent;
import dev.drover.worker.provision.Provisioner;
import dev.drover.worker.redact.Secrets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs the probes that discovery asks for: one at a time for each key, and each within a limit.
 * Thread-safe.
 */
public final class Probes implements AutoCloseable {
  /**
   * Starting every CLI at once would starve the sessions. A probe that hangs holds the next back
   * only this long.
   */
  private static final Duration HEAD_START = Duration.ofSeconds(3);

  private static final int MAX_WAITING = 32;
  private static final int MAX_OPTIONS = 500;
  private static final int MAX_CHARS = 100;

  /** A second discovery service, which asks a moment later, gets the same answer. */
  private static final Duration REMEMBERED = Duration.ofSeconds(30);

  private final AgentAvailability availability;
  private final Provisioner provisioner;
  private final ProcessEngine engine;
  private final Path directory;
  private final Duration limit;
  private final InstantSource clock;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(Daemons.named("drover-probe"));
  private final Map<String, CompletableFuture<ProbeResult>> recent = new ConcurrentHashMap<>();
  private CompletableFuture<?> nextStart = CompletableFuture.completedFuture(null);

  public Probes(
      AgentAvailability availability,
      Provisioner provisioner,
      ProcessEngine engine,
      Path directory,
      Duration limit,
      InstantSource clock) {
    this.clock = clock;
    this.availability = availability;
    this.provisioner = provisioner;
    this.engine = engine;
    this.directory = Disk.emptyDirectory(directory);
    this.limit = limit;
  }

  /** Fails if the probe is out of date or cannot be taken now. A CLI that fails is a result. */
  public synchronized CompletableFuture<ProbeResult> run(WorkerRequest.Probe probe) {
    CompletableFuture<ProbeResult> earlier = recent.get(probe.key());
    if (earlier != null) {
      return earlier;
    }
    if (recent.values().stream().filter(other -> !other.isDone()).count() >= MAX_WAITING) {
      return CompletableFuture.failedFuture(
          ErrorCode.OVERLOADED.exception("Too many probes are waiting."));
    }
    CompletableFuture<?> turn = nextStart;
    CompletableFuture<ProbeResult> result = turn.thenApplyAsync(ready -> examine(probe), threads);
    nextStart =
        turn.thenCompose(
            started ->
                result
                    .handle((done, failure) -> "")
                    .completeOnTimeout("", HEAD_START.toMillis(), TimeUnit.MILLISECONDS));
    recent.put(probe.key(), result);
    result.whenComplete(
        (done, failure) ->
            CompletableFuture.delayedExecutor(
                    failure == null ? REMEMBERED.toMillis() : 0, TimeUnit.MILLISECONDS)
                .execute(() -> recent.remove(probe.key())));
    return result;
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private ProbeResult examine(WorkerRequest.Probe probe) {
    if (!availability
        .of(probe.agent())
        .flatMap(offer -> offer.cli().probeKey(probe.project()))
        .equals(Optional.of(probe.key()))) {
      throw ErrorCode.CONFLICT.exception("The agent has changed since.");
    }
    Path root = directory.resolve(probe.key());
    // Some CLIs keep a record of each directory that they have run in.
    Path work = Disk.privateDirectory(directory.resolve("work").resolve(probe.agent()));
    SessionProxy proxy = provisioner.network().openProxy().orElse(null);
    ProvisionRequest request =
        new ProvisionRequest(
                probe.agent(),
                probe.project(),
                provisioner.sandboxOf(probe.project()),
                root,
                List.of(work))
            .withProxy(proxy);
    Secrets secrets = Secrets.NONE;
    try {
      ProvisionedAgent provisioned = provisioner.provide(request);
      secrets = provisioned.secrets();
      AgentDescriptor agent = provisioned.module().descriptor();
      try {
        Abilities said =
            new Examination(
                    agent,
                    provisioned.environment(),
                    work,
                    (launch, listener) ->
                        engine.start(provisioned.sandbox().apply(launch), listener),
                    limit)
                .by(agent.probe().orElseThrow());
        return resultOf(probe, bounded(said, secrets), null);
      } finally {
        provisioner.commands().of(request);
      }
    } catch (DroverException e) {
      return resultOf(
          probe, null, Text.oneLine(secrets.redact(String.valueOf(e.getMessage())), 500));
    } finally {
      if (proxy != null) {
        proxy.close();
      }
      Disk.delete(root);
    }
  }

  private ProbeResult resultOf(
      WorkerRequest.Probe probe, @Nullable Abilities abilities, @Nullable String error) {
    return new ProbeResult(
        ProbeResult.FORMAT,
        probe.key(),
        probe.agent(),
        probe.project(),
        clock.instant(),
        abilities,
        error);
  }

  /** It has to fit in a record. A list of models that was cut is no longer closed. */
  private static Abilities bounded(Abilities said, Secrets secrets) {
    List<Abilities.Option> models = bounded(said.models(), secrets);
    return new Abilities(
        shown(said.version(), secrets),
        models,
        said.modelsClosed() && models.size() == said.models().size(),
        bounded(said.modes(), secrets),
        bounded(said.reasoning(), secrets),
        bounded(said.commands(), secrets),
        said.signedIn());
  }

  /** An id that was cut or redacted would name nothing, so its option is left out. */
  private static List<Abilities.Option> bounded(List<Abilities.Option> options, Secrets secrets) {
    return options.stream()
        .filter(option -> option.id().length() <= MAX_CHARS)
        .filter(option -> secrets.redact(option.id()).equals(option.id()))
        .limit(MAX_OPTIONS)
        .map(option -> new Abilities.Option(option.id(), shown(option.label(), secrets)))
        .toList();
  }

  private static @Nullable String shown(@Nullable String text, Secrets secrets) {
    return text == null ? null : Text.oneLine(secrets.redact(text), MAX_CHARS);
  }
}
