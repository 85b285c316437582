package dev.drover.worker.provision;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.Distribution;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.agent.sandbox.Sandbox;
import dev.drover.agent.sandbox.SandboxOptions;
import dev.drover.agent.sandbox.Sandboxes;
import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.RepeatingTasks;
import dev.drover.platform.config.SetupSettings;
import dev.drover.worker.agents.WorkerSettings;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Which sandboxes this worker offers, and whether they work. Thread-safe. */
public final class WorkerSandboxes implements SandboxSource, AutoCloseable {
  private static final Duration RETRY = Duration.ofMinutes(1);
  private static final String PREPARING = "Its sandbox is being prepared. Try again in a moment.";

  private final Sandbox.Kind usual;
  private final Supplier<List<AgentDescriptor>> agents;
  private final Runnable onChange;
  private final Map<Sandbox.Kind, Sandbox> sandboxes = new EnumMap<>(Sandbox.Kind.class);

  /** A kind that works has no entry. */
  private final Map<Sandbox.Kind, String> problems = new ConcurrentHashMap<>();

  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(Daemons.named("drover-sandbox"));

  /** {@code owner} names this worker among others on the machine. */
  public WorkerSandboxes(
      WorkerSettings settings,
      ProcessEngine engine,
      String owner,
      Supplier<List<AgentDescriptor>> agents,
      Runnable onChange) {
    SetupSettings.Sandbox chosen = settings.setup().sandbox();
    this.usual = kindOf(chosen.kind());
    this.agents = agents;
    this.onChange = onChange;
    SandboxOptions options =
        new SandboxOptions(
            chosen.network(),
            chosen.mounts(),
            chosen.engine(),
            chosen.baseImage(),
            chosen.packages(),
            chosen.egress() != null);
    Sandbox.Kind confining = usual == Sandbox.Kind.HOST ? Sandbox.Kind.BUBBLEWRAP : usual;
    sandboxes.put(
        confining, Sandboxes.of(confining, options, engine, owner, settings.environment()));
    problems.put(confining, PREPARING);
    RepeatingTasks.schedule(timer, Duration.ZERO, RETRY, () -> check(confining));
  }

  /** The default first. */
  public List<String> offered() {
    return Stream.concat(
            Stream.of(usual),
            sandboxes.keySet().stream().filter(kind -> !problems.containsKey(kind)))
        .distinct()
        .map(Sandbox.Kind::toString)
        .toList();
  }

  /** Why each kind that has been tried does not work. */
  public Map<String, String> broken() {
    Map<String, String> broken = new HashMap<>();
    problems.forEach(
        (kind, problem) -> {
          if (!problem.equals(PREPARING)) {
            broken.put(kind.toString(), Text.oneLine(problem, 500));
          }
        });
    return broken;
  }

  /** Why nothing can run here, if the worker's own sandbox does not work. */
  public Optional<String> problem() {
    return Optional.ofNullable(problems.get(usual));
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }

  @Override
  public Sandbox.Kind choose(@Nullable String asked) {
    return asked == null || usual != Sandbox.Kind.HOST ? usual : kindOf(asked);
  }

  @Override
  public Sandbox prepared(Sandbox.Kind kind) {
    Sandbox sandbox = sandboxes.get(kind);
    if (sandbox == null) {
      throw ErrorCode.SANDBOX_UNAVAILABLE.exception(
          "The worker has no sandbox of the kind " + kind + ". Set its sandbox.kind.");
    }
    sandbox.prepare(
        agents.get().stream()
            .flatMap(agent -> agent.distribution().stream())
            .map(Distribution::manager)
            .collect(Collectors.toSet()),
        line -> LoggerFactory.getLogger(WorkerSandboxes.class).debug(line));
    return sandbox;
  }

  private void check(Sandbox.Kind kind) {
    try {
      if (problems.containsKey(kind)) {
        prepared(kind);
        problems.remove(kind);
        onChange.run();
      }
    } catch (DroverException e) {
      String problem = String.valueOf(e.getMessage());
      if (!problem.equals(problems.put(kind, problem))) {
        onChange.run();
      }
    }
  }

  private static Sandbox.Kind kindOf(String name) {
    return Sandbox.Kind.valueOf(name.toUpperCase(Locale.ROOT));
  }
}
