package dev.drover.worker.workspace.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.agent.process.Child;
import dev.drover.agent.process.Environment;
import dev.drover.agent.process.Exit;
import dev.drover.agent.process.Launch;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.agent.process.ProcessListener;
import dev.drover.agent.sandbox.SharedNetwork;
import dev.drover.model.DroverException;
import dev.drover.model.Durations;
import dev.drover.model.event.Channel;
import dev.drover.model.internal.ErrorCode;
import dev.drover.worker.redact.Secrets;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Runs git and the set-up command for one job on a workspace. Any thread may cancel it. */
public final class CommandRunner {
  private static final int MAX_OUTPUT_BYTES = 32 << 20;
  private static final int TAIL_BYTES = 16 * 1024;

  /** {@code tail} is the end of what it reported. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  public record Result(Exit exit, byte[] bytes, String tail) {
    public String out() {
      return new String(bytes, UTF_8);
    }
  }

  /** What a runner shares with its unconfined twin, and with other threads. */
  private static final class Control {
    final CompletableFuture<Void> cancelled = new CompletableFuture<>();
    volatile String stage = "getting ready";
    volatile @Nullable String program;
  }

  private final ProcessEngine engine;
  private final Supplier<CommandEnvironment> source;
  private final Duration timeout;
  private final Control control;
  private @Nullable CommandEnvironment commandEnvironment;
  private UnaryOperator<Launch> sessionLimits = UnaryOperator.identity();
  private @Nullable SharedNetwork network;

  /** {@code source} may block. It is asked once, on the thread that does the work. */
  public CommandRunner(
      ProcessEngine engine, Supplier<CommandEnvironment> source, Duration timeout) {
    this(engine, source, timeout, new Control());
  }

  private CommandRunner(
      ProcessEngine engine,
      Supplier<CommandEnvironment> source,
      Duration timeout,
      Control control) {
    this.engine = engine;
    this.source = source;
    this.timeout = timeout;
    this.control = control;
  }

  /** Call it before the job starts. {@code limits} may block. */
  public void limitWith(UnaryOperator<Launch> limits) {
    sessionLimits = limits;
  }

  /** Call it before the job starts. Users' programs join this network, and git does not. */
  public void shareNetwork(SharedNetwork ofSession) {
    network = ofSession;
  }

  /** Blocks. Empty if users' programs have the worker's own network. */
  public Optional<SharedNetwork> ownNetwork() {
    Confinement confinement = commandEnvironment().confinement();
    return Optional.ofNullable(network)
        .filter(shared -> confinement != null && SharedNetwork.isPossibleIn(confinement.sandbox()));
  }

  /** Ends the running program, and any that the work would start later. */
  public void cancel() {
    control.cancelled.complete(null);
  }

  public boolean isCancelled() {
    return control.cancelled.isDone();
  }

  /** For long work that starts no program. */
  public void checkNotCancelled() {
    if (isCancelled()) {
      throw interrupted();
    }
  }

  public static DroverException interrupted() {
    return ErrorCode.INTERRUPTED.exception("The work on the workspace was interrupted.");
  }

  /** Names the job's next part, in words that follow "The worker is". */
  public void begin(String stage) {
    control.stage = stage;
  }

  /** That part, and the git command that it waits for. */
  public String doing() {
    String program = control.program;
    return program == null ? control.stage : control.stage + " (" + program + ")";
  }

  public Map<String, String> environment() {
    return commandEnvironment().environment();
  }

  public Path home() {
    return Environment.homeIn(environment()).toAbsolutePath().normalize();
  }

  /** See {@link CommandEnvironment#formerHome}. */
  public Optional<Path> formerHome() {
    return Optional.ofNullable(commandEnvironment().formerHome())
        .map(home -> home.toAbsolutePath().normalize());
  }

  public Secrets secrets() {
    return commandEnvironment().secrets();
  }

  public GitIdentity identity() {
    return commandEnvironment().identity();
  }

  public boolean isConfined() {
    return commandEnvironment().confinement() != null;
  }

  /** For the URLs that the repository at {@code usersUrl} chooses. The caller closes it. */
  public FetchRoute routeFrom(String usersUrl) {
    Confinement confinement = commandEnvironment().confinement();
    return new FetchRoute(confinement == null ? null : confinement.fetchProxy(), usersUrl, this);
  }

  /** Waits for work that is no program, as long as for one. The caller ends that work. */
  void await(CompletableFuture<?> work, String name) {
    try {
      CompletableFuture.anyOf(work, control.cancelled)
          .orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
          .join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof TimeoutException) {
        throw ranPastTimeout(name);
      }
      throw e.getCause() instanceof DroverException failure ? failure : e;
    }
    checkNotCancelled();
  }

  private DroverException ranPastTimeout(String name) {
    return ErrorCode.TIMEOUT.exception(
        "%s ran past %s. Raise workspaces.timeout.".formatted(name, Durations.format(timeout)));
  }

  /** For programs that read nothing that an agent can write. */
  public CommandRunner unconfined() {
    Confinement confinement = commandEnvironment().confinement();
    return confinement == null
        ? this
        : new CommandRunner(
            engine,
            () -> new CommandEnvironment(confinement.outside(), secrets(), null).as(identity()),
            timeout,
            control);
  }

  /** For steps that must not stop halfway. Each program still has its timeout. */
  public CommandRunner uncancellable() {
    checkNotCancelled();
    return new CommandRunner(engine, this::commandEnvironment, timeout);
  }

  /**
   * The worker is not confined, so it must not follow a link or a setting of the agent's out of the
   * sandbox.
   */
  public boolean mayTouch(Path path) {
    Confinement confinement = commandEnvironment().confinement();
    return confinement == null || confinement.holds(path);
  }

  /** Whether the session has a sandbox, and the path is among Drover's own files. */
  boolean isPrivate(Path path) {
    Confinement confinement = commandEnvironment().confinement();
    return confinement != null && confinement.isPrivate(path);
  }

  public Path checked(Path path) {
    if (!mayTouch(path)) {
      throw ErrorCode.OUTSIDE_SANDBOX.exception(
          "A link or a git setting in the session's files leads out of its sandbox. Remove it.");
    }
    return path;
  }

  /** {@code keepsOutput}: stdout is the result, and not a report. */
  public Result run(
      List<String> command, Path directory, Map<String, String> variables, boolean keepsOutput) {
    return run(command, directory, variables, keepsOutput, new byte[0]);
  }

  /** The same, with {@code input} on stdin. */
  public Result run(
      List<String> command,
      Path directory,
      Map<String, String> variables,
      boolean keepsOutput,
      byte[] input) {
    return run(Launch.of(command).in(directory).withEnvironment(variables), keepsOutput, input);
  }

  /** Runs a user's script under the session's limits on memory, processes and disk. */
  public Result runLimited(String script, Path directory) {
    Launch launch = Launch.of(List.of("sh", "-c", script)).in(directory);
    return run(ofSession(launch.withEnvironment(environment())), false, new byte[0]);
  }

  /** Starts a user's program under the session's limits. The caller times it and ends it. */
  public Child startLimited(Launch launch, ProcessListener listener) {
    return start(ofSession(launch), listener);
  }

  /** Blocks. The launch under the session's limits, and in the session's network. */
  private Launch ofSession(Launch launch) {
    Launch limited = sessionLimits.apply(launch);
    Confinement confinement = commandEnvironment().confinement();
    if (confinement == null || network == null) {
      return limited;
    }
    confinement.prepare(network, limited.restraint());
    return network.join(limited);
  }

  private Child start(Launch launch, ProcessListener listener) {
    Confinement confinement = commandEnvironment().confinement();
    return engine.start(
        confinement == null ? launch : confinement.and(launch.directory()).confine(launch),
        listener);
  }

  private Result run(Launch untimed, boolean keepsOutput, byte[] input) {
    checkNotCancelled();
    List<String> command = untimed.command();

    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream tail = new ByteArrayOutputStream();
    Child child =
        start(
            untimed.withTimeout(timeout),
            (channel, bytes) -> {
              if (channel == Channel.STDERR || !keepsOutput) {
                keepEnd(tail, bytes);
              } else if (out.size() <= MAX_OUTPUT_BYTES) {
                out.writeBytes(bytes);
              }
            });
    if (input.length > 0) {
      child.write(input);
    }
    child.closeInput();
    control.cancelled.thenRun(child::terminate);
    control.program = gitCommandIn(command);
    Exit exit = child.exit().join();
    control.program = null;
    checkNotCancelled();
    if (exit.timedOut()) {
      throw ranPastTimeout(command.get(0));
    }
    if (out.size() > MAX_OUTPUT_BYTES) {
      throw ErrorCode.TOO_LARGE.exception(
          "The workspace has too many changed files. Add some to .gitignore.");
    }
    return new Result(exit, out.toByteArray(), secrets().redact(tail.toString(UTF_8)));
  }

  private CommandEnvironment commandEnvironment() {
    if (commandEnvironment == null) {
      commandEnvironment = source.get();
    }
    return commandEnvironment;
  }

  /** Such as {@code git push}, without the arguments, which may be secret. */
  private static @Nullable String gitCommandIn(List<String> command) {
    return command.get(0).equals("git")
        ? command.stream()
            .skip(1)
            .filter(word -> word.matches("[a-z][a-z-]*"))
            .findFirst()
            .map(name -> "git " + name)
            .orElse(null)
        : null;
  }

  private static void keepEnd(ByteArrayOutputStream tail, byte[] more) {
    tail.writeBytes(more);
    if (tail.size() > TAIL_BYTES) {
      byte[] all = tail.toByteArray();
      tail.reset();
      tail.write(all, all.length - TAIL_BYTES, TAIL_BYTES);
    }
  }
}
