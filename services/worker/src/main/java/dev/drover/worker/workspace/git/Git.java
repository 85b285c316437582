package dev.drover.worker.workspace.git;

import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.redact.Secrets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs git in one directory: with no prompt, no hook, and no lock that it can do without. */
public final class Git {
  private static final List<String> PROGRAM =
      List.of(
          "git", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "gc.auto=0");
  private static final List<String> LOCATORS =
      List.of(
          "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR");

  private final CommandRunner commands;
  private final Path directory;
  private final Map<String, String> variables;
  private final byte[] input;

  /** What a remote could quote back, and so put into an error. */
  private final Secrets logins;

  private Git(
      CommandRunner commands,
      Path directory,
      Map<String, String> variables,
      byte[] input,
      Secrets logins) {
    this.logins = logins;
    this.input = input;
    this.commands = commands;
    this.directory = directory;
    this.variables = variables;
  }

  public static Git in(Path directory, CommandRunner commands) {
    Map<String, String> variables = new HashMap<>(commands.environment());
    variables.keySet().removeAll(LOCATORS);
    variables.put("GIT_TERMINAL_PROMPT", "0");
    variables.put("GIT_OPTIONAL_LOCKS", "0");
    // Others, such as ext::, run a command that the URL names.
    variables.put("GIT_ALLOW_PROTOCOL", "file:git:http:https:ssh");
    return new Git(commands, directory, variables, new byte[0], Secrets.NONE);
  }

  public Git with(String variable, Object value) {
    Map<String, String> more = new HashMap<>(variables);
    more.put(variable, value.toString());
    return new Git(commands, directory, more, input, logins);
  }

  public Git without(List<String> names) {
    Map<String, String> fewer = new HashMap<>(variables);
    names.forEach(fewer::remove);
    return new Git(commands, directory, fewer, input, logins);
  }

  /**
   * git 2.31 does not know {@code GIT_CONFIG_GLOBAL}, so both of its usual places are closed too.
   */
  public Git withoutUsersSettings() {
    return with("GIT_CONFIG_GLOBAL", "/dev/null")
        .with("HOME", "/dev/null")
        .with("XDG_CONFIG_HOME", "/dev/null");
  }

  /** No error then quotes these. */
  Git hiding(Secrets secrets) {
    return new Git(commands, directory, variables, input, secrets);
  }

  String redact(String text) {
    return logins.redact(Secrets.withoutLogins(text));
  }

  /** With a setting that wins over every file's, and that is on no command line. */
  public Git withSetting(String key, String value) {
    int count = Integer.parseInt(variables.getOrDefault("GIT_CONFIG_COUNT", "0"));
    return with("GIT_CONFIG_KEY_" + count, key)
        .with("GIT_CONFIG_VALUE_" + count, value)
        .with("GIT_CONFIG_COUNT", count + 1);
  }

  public Git at(Path elsewhere) {
    return new Git(commands, elsewhere, variables, input, logins);
  }

  /** With these bytes on stdin. */
  public Git withInput(byte[] bytes) {
    return new Git(commands, directory, variables, bytes, logins);
  }

  /** For a directory that no agent has written to. */
  public Git unconfinedAt(Path fresh) {
    return in(fresh, commands.unconfined());
  }

  public boolean isConfined() {
    return commands.isConfined();
  }

  public Path home() {
    return commands.home();
  }

  public Secrets secrets() {
    return commands.secrets();
  }

  /** Throws if the path leads out of the session's sandbox. */
  public Path checked(Path path) {
    return commands.checked(path);
  }

  /** Whether the path, with its links followed, is one that this git can write to. */
  public boolean mayTouch(Path path) {
    return commands.mayTouch(path);
  }

  public Path directory() {
    return directory;
  }

  /** Returns stdout, without its last line end. */
  public String run(String... arguments) {
    return chomp(checked(call(arguments), arguments).out());
  }

  /** Returns stdout as it is. {@link FileNames#split} reads that of {@code -z}. */
  public byte[] bytes(String... arguments) {
    return checked(call(arguments), arguments).bytes();
  }

  /** Writes stdout to a file, for output that may not fit in memory. */
  public void runInto(Path file, String... arguments) {
    checked(
        call(List.of("sh", "-c", "exec \"$@\" >\"$0\"", file.toString()), arguments), arguments);
  }

  /** Reads stdin from a file. */
  public void runFrom(Path file, String... arguments) {
    checked(
        call(List.of("sh", "-c", "exec \"$@\" <\"$0\"", file.toString()), arguments), arguments);
  }

  private CommandRunner.Result checked(CommandRunner.Result result, String... arguments) {
    if (!result.exit().succeeded()) {
      throw ErrorCode.GIT_FAILED.exception(
          "git %s failed: %s".formatted(arguments[0], Text.oneLine(redact(result.tail()), 500)));
    }
    return result;
  }

  /** Empty if git says no. */
  public Optional<String> ask(String... arguments) {
    return Optional.of(call(arguments))
        .filter(result -> result.exit().succeeded())
        .map(result -> chomp(result.out()));
  }

  public Optional<String> commitOf(String revision) {
    return ask("rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}");
  }

  /** The branch that is checked out. */
  public Optional<String> branch() {
    return ask("symbolic-ref", "--quiet", "HEAD").map(ref -> ref.replaceFirst("^refs/heads/", ""));
  }

  /** False if {@code .git} is gone, or git cannot open it. */
  public boolean hasRepository() {
    return ask("rev-parse", "--git-dir").isPresent();
  }

  public boolean isAncestor(String commit, String of) {
    return ask("merge-base", "--is-ancestor", commit, of).isPresent();
  }

  public Path topLevel() {
    return commands.checked(Path.of(run("rev-parse", "--show-toplevel")));
  }

  /** The git directory that all of the repository's worktrees share, with links followed. */
  public Path commonDirectory() {
    return Path.of(run("rev-parse", "--path-format=absolute", "--git-common-dir"));
  }

  /** A file of the repository's own, such as its {@code index}. */
  public Path pathOf(String name) {
    return commands.checked(directory.resolve(run("rev-parse", "--git-path", name)));
  }

  private CommandRunner.Result call(String... arguments) {
    return call(List.of(), arguments);
  }

  private CommandRunner.Result call(List<String> wrapper, String... arguments) {
    return commands.run(
        Stream.of(wrapper, PROGRAM, List.of(arguments)).flatMap(List::stream).toList(),
        directory,
        variables,
        true,
        input);
  }

  private static String chomp(String text) {
    return text.endsWith("\n") ? text.substring(0, text.length() - 1) : text;
  }
}
