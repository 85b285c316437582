package dev.drover.agent.process;

import dev.drover.agent.loop.Loop;
import dev.drover.agent.loop.Loops;
import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.internal.ErrorCode;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Runs child processes. It needs no other part of Drover:
 *
 * <pre>{@code
 * try (ProcessEngine engine = ProcessEngine.create("my-app")) {
 *   Launch launch = Launch.of(List.of("my-cli", "{prompt}")).withPrompt("hello");
 *   Exit exit = engine.start(launch, (channel, bytes) -> show(bytes)).exit().join();
 * }
 * }</pre>
 *
 * <p>Any thread may call its methods.
 */
public final class ProcessEngine implements AutoCloseable {
  private final String owner;
  private final Spawner spawner;
  private final Loops loops = new Loops();
  private final Reaper reaper = new Reaper();
  private final ExecutorService lastingThread =
      Executors.newSingleThreadExecutor(Daemons.named("drover-supervisors"));
  private final Set<Child> children = ConcurrentHashMap.newKeySet();

  private ProcessEngine(String owner, Spawner spawner) {
    this.owner = owner;
    this.spawner = spawner;
  }

  /**
   * The best engine for this system: epoll on Linux, else {@link #portable}.
   *
   * @param owner marks every descendant's environment. Give the same value after a crash, and no
   *     other live engine's, so that {@link #endLeftovers} finds the right processes.
   */
  public static ProcessEngine create(String owner) {
    return new ProcessEngine(owner, LinuxSpawner.ifSupported().orElseGet(PortableSpawner::new));
  }

  /** An engine on the JDK's own process streams. It uses a thread for each pipe. */
  public static ProcessEngine portable(String owner) {
    return new ProcessEngine(owner, new PortableSpawner());
  }

  /** Whether this engine serves all pipes without a thread apiece. */
  public boolean isNonBlocking() {
    return spawner instanceof LinuxSpawner;
  }

  public Loop newLoop() {
    return loops.newLoop();
  }

  /** Starts a process on a loop of its own. */
  public Child start(Launch launch, ProcessListener listener) {
    return start(launch, newLoop(), listener);
  }

  /**
   * Starts a process whose listener is called on the given loop.
   *
   * @throws DroverException if the command or the directory is missing or unusable
   */
  public Child start(Launch launch, Loop loop, ProcessListener listener) {
    Child child = spawn(launch, loop, listener);
    children.add(child);
    child.gone().thenRun(() -> children.remove(child));
    child.begin();
    return child;
  }

  private Child spawn(Launch launch, Loop loop, ProcessListener listener) {
    String mark = owner + "/" + Ids.random();

    if (!Files.isDirectory(launch.directory())) {
      throw ErrorCode.DIRECTORY_NOT_FOUND.exception(
          "The directory " + launch.directory() + " does not exist. Create it, or choose another.");
    }
    List<String> command =
        Stream.concat(launch.restraint().wrapper().stream(), launch.resolve().stream()).toList();
    Map<String, String> environment = new HashMap<>(launch.environment());
    environment.put(Environment.MARK, mark);

    Supplier<Spawned> spawn = () -> spawner.spawn(command, launch.directory(), environment, loop);
    Spawned process = launch.isSupervisor() ? onLastingThread(spawn) : spawn.get();
    return new Child(process, launch, loop, listener, reaper, mark, () -> cleanUpAfter(launch));
  }

  /**
   * Ends the processes that an earlier engine with the same owner left behind, and counts them.
   * Call it before starting any. Only Linux lets them be found; elsewhere the count is 0.
   */
  public CompletableFuture<Integer> endLeftovers(Duration grace) {
    return reaper.end(Tree.markedBy(owner + "/"), grace);
  }

  /** Ends every child's tree, and waits for that. */
  @Override
  public void close() {
    CompletableFuture.allOf(
            children.stream().map(Child::terminate).toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, 30, TimeUnit.SECONDS)
        .join();
    reaper.close();
    spawner.close();
    loops.close();
    lastingThread.shutdown();
  }

  private Spawned onLastingThread(Supplier<Spawned> spawn) {
    try {
      return CompletableFuture.supplyAsync(spawn, lastingThread).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof DroverException refusal ? refusal : e;
    }
  }

  private CompletableFuture<Void> cleanUpAfter(Launch launch) {
    return launch
        .cleanUp()
        .map(this::runToItsEnd)
        .orElseGet(() -> CompletableFuture.completedFuture(null));
  }

  /** A clean-up is not among the children, as {@link #close} must wait for it and not end it. */
  private CompletableFuture<Void> runToItsEnd(Launch cleanUp) {
    Child child = spawn(cleanUp, newLoop(), (channel, bytes) -> {});
    child.begin();
    return child.gone();
  }
}
