package dev.drover.agent.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How to start a process. Immutable. No shell ever reads the command. */
public final class Launch {
  /** In an argument, stands for the prompt. */
  public static final String PROMPT = "{prompt}";

  /** Linux's MAX_ARG_STRLEN, less the terminating NUL. */
  private static final int MAX_ARGUMENT_BYTES = 128 * 1024 - 1;

  private List<String> command = List.of();
  private Path directory = Path.of("").toAbsolutePath();
  private @Nullable Map<String, String> environment;
  private @Nullable String input;
  private @Nullable Duration timeout;
  private Duration grace = Duration.ofSeconds(3);
  private boolean supervisor;
  private @Nullable Launch cleanUp;
  private Restraint restraint = Restraint.NONE;
  private @Nullable String network;

  private Launch() {}

  /** Runs in the current directory, with this process's environment, scrubbed. */
  public static Launch of(List<String> command) {
    if (command.isEmpty()) {
      throw new IllegalArgumentException("A command needs a program");
    }
    return new Launch().withArguments(command);
  }

  public Launch in(Path place) {
    return copy(launch -> launch.directory = place.toAbsolutePath());
  }

  /** The child's whole environment. */
  public Launch withEnvironment(Map<String, String> variables) {
    return copy(launch -> launch.environment = Map.copyOf(variables));
  }

  /** Sets one variable, and keeps the others. */
  public Launch withVariable(String name, String value) {
    Map<String, String> variables = new HashMap<>(environment());
    variables.put(name, value);
    return withEnvironment(variables);
  }

  /**
   * Appends to the command.
   *
   * @throws DroverException if an argument cannot be passed intact
   */
  public Launch withArguments(List<String> more) {
    more.forEach(Launch::checkArgument);
    return copy(launch -> launch.command = Stream.concat(command.stream(), more.stream()).toList());
  }

  /** Rewrites the arguments. */
  public Launch mapArguments(UnaryOperator<List<String>> change) {
    return copy(launch -> launch.command = command.subList(0, 1))
        .withArguments(change.apply(command.subList(1, command.size())));
  }

  /**
   * Puts the prompt in place of each {@code {prompt}}, or on stdin if there is none. Either way
   * stdin is then closed, as some programs wait for that.
   *
   * @throws DroverException if the prompt cannot be passed intact as an argument
   */
  public Launch withPrompt(String prompt) {
    boolean inArguments = command.stream().skip(1).anyMatch(argument -> argument.contains(PROMPT));
    return copy(launch -> launch.input = inArguments ? "" : prompt)
        .mapArguments(
            arguments -> arguments.stream().map(each -> each.replace(PROMPT, prompt)).toList());
  }

  /** Ends the process if it runs for longer. */
  public Launch withTimeout(Duration limit) {
    return copy(launch -> launch.timeout = limit);
  }

  /** How long the tree has between TERM and KILL. The default is three seconds. */
  public Launch withGrace(Duration wait) {
    return copy(launch -> launch.grace = wait);
  }

  /** Runs another command, with the same directory, variables, input and limits. */
  public Launch withCommand(List<String> other) {
    return copy(launch -> launch.command = of(other).command);
  }

  /**
   * For a program that takes its descendants with it when it dies, and dies with the thread that
   * started it. It is spared TERM, so that they get their grace period, and is started on a thread
   * that lasts as long as the engine.
   */
  public Launch asSupervisor() {
    return copy(launch -> launch.supervisor = true);
  }

  /**
   * For a program whose work goes on outside its tree. Unless it succeeds, the other launch is run
   * before it counts as gone.
   */
  public Launch withCleanUp(Launch other) {
    return copy(launch -> launch.cleanUp = other);
  }

  /**
   * The command as it is run: its program is found on the child's PATH, as a shell would find it.
   *
   * @throws DroverException if there is none that can run
   */
  public List<String> resolve() {
    return Stream.concat(
            Programs.find(command.get(0), directory, environment()).stream(),
            command.stream().skip(1))
        .toList();
  }

  /**
   * @deprecated Internal to Drover, whose workers limit their sessions with it.
   */
  @Deprecated
  public Launch under(Restraint limits) {
    return copy(launch -> launch.restraint = limits);
  }

  /**
   * @deprecated Internal to Drover.
   */
  @Deprecated
  public Restraint restraint() {
    return restraint;
  }

  /**
   * @deprecated Internal to Drover, whose sandboxes put the launch into the network of that name.
   */
  @Deprecated
  public Launch joining(String name) {
    return copy(launch -> launch.network = name);
  }

  /**
   * @deprecated Internal to Drover.
   */
  @Deprecated
  public Optional<String> network() {
    return Optional.ofNullable(network);
  }

  /** The file that would be run, if there is one. */
  public Optional<Path> program() {
    try {
      return Optional.of(Path.of(resolve().get(0)));
    } catch (DroverException | InvalidPathException e) {
      return Optional.empty();
    }
  }

  /** The command as it was given. */
  public List<String> command() {
    return command;
  }

  public Path directory() {
    return directory;
  }

  public Map<String, String> environment() {
    return environment != null ? environment : Environment.scrub(System.getenv(), Set.of());
  }

  /** All that the process gets on stdin. When empty, stdin stays open for writes. */
  Optional<String> input() {
    return Optional.ofNullable(input);
  }

  Optional<Duration> timeout() {
    return Optional.ofNullable(timeout);
  }

  Duration grace() {
    return grace;
  }

  boolean isSupervisor() {
    return supervisor;
  }

  Optional<Launch> cleanUp() {
    return Optional.ofNullable(cleanUp);
  }

  private static void checkArgument(String argument) {
    String advice = " Leave " + PROMPT + " out of the command to send the prompt on stdin.";
    if (argument.indexOf('\0') >= 0) {
      throw ErrorCode.INVALID_ARGUMENT.exception(
          "An argument of a command cannot hold a NUL character." + advice);
    }
    int bytes = argument.getBytes(UTF_8).length;
    if (bytes > MAX_ARGUMENT_BYTES) {
      throw ErrorCode.ARGUMENT_TOO_LONG.exception(
          "An argument of a command holds at most %d bytes, and this one has %d.%s"
              .formatted(MAX_ARGUMENT_BYTES, bytes, advice));
    }
  }

  private Launch copy(Consumer<Launch> change) {
    Launch copy = new Launch();
    copy.command = command;
    copy.directory = directory;
    copy.environment = environment;
    copy.input = input;
    copy.timeout = timeout;
    copy.grace = grace;
    copy.supervisor = supervisor;
    copy.cleanUp = cleanUp;
    copy.restraint = restraint;
    copy.network = network;
    change.accept(copy);
    return copy;
  }
}
