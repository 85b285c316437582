package dev.drover.launcher.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.diff.GitRunner;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The user's git in one directory, for a pull or an import. Once it is {@link #guarded}, it starts
 * no hook and no filter.
 */
public final class LocalGit implements GitRunner {
  public static final int MAX_OUTPUT_BYTES = 64 << 20;

  private static final long PATIENCE_MINUTES = 15;
  private static final int MAX_REPORT_CHARS = 500;
  private static final String SETTINGS = "GIT_CONFIG_PARAMETERS";
  private static final List<String> LOCATORS =
      List.of(
          "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR");

  private final Path program;
  private final Path directory;
  private final Map<String, String> variables;

  private LocalGit(Path program, Path directory, Map<String, String> variables) {
    this.program = program;
    this.directory = directory;
    this.variables = variables;
  }

  public static LocalGit in(Path directory, Map<String, String> environment) {
    Map<String, String> variables = new HashMap<>(environment);
    variables.keySet().removeAll(LOCATORS);
    variables.put("GIT_NO_REPLACE_OBJECTS", "1");
    variables.put("GIT_OPTIONAL_LOCKS", "0");
    Path program =
        SearchPath.find("git", environment, file -> true)
            .orElseThrow(
                () ->
                    ErrorCode.COMMAND_NOT_FOUND.exception(
                        "This command needs git 2.31 or later. Install it, and put it on your PATH, outside this checkout."));
    return new LocalGit(program, directory, variables);
  }

  /** A hook or a filter may be a file of the working tree, and attributes choose among filters. */
  public LocalGit guarded() {
    LocalGit git =
        withSetting("core.hooksPath", "/dev/null")
            .withSetting("core.fsmonitor", "false")
            .withSetting("core.safecrlf", "false")
            .withSetting("core.protectHFS", "true")
            .withSetting("core.protectNTFS", "true")
            .withSetting("submodule.recurse", "false");
    for (String filter : filters()) {
      for (String step : List.of("clean", "smudge", "process")) {
        git = git.withSetting("filter." + filter + "." + step, "");
      }
      git = git.withSetting("filter." + filter + ".required", "false");
    }
    return git;
  }

  /** The names of those that the settings define. */
  public Set<String> filters() {
    return askFields(List.of(), "config", "-z", "--name-only", "--get-regexp", "^filter\\..+\\.")
        .stream()
        .map(key -> key.substring("filter.".length(), key.lastIndexOf('.')))
        .collect(Collectors.toSet());
  }

  public boolean isOn(String setting, boolean byDefault) {
    return ask("config", "--type=bool", setting).map("true"::equals).orElse(byDefault);
  }

  @Override
  public LocalGit with(String variable, Object value) {
    Map<String, String> more = new HashMap<>(variables);
    more.put(variable, value.toString());
    return new LocalGit(program, directory, more);
  }

  /** It wins over every file's, and is written to none. */
  public LocalGit withSetting(String key, String value) {
    String setting = ShellWords.quoted(key) + "=" + ShellWords.quoted(value);
    return with(SETTINGS, (variables.getOrDefault(SETTINGS, "") + " " + setting).strip());
  }

  /** With an index in that file, which leaves nothing beside the user's. */
  public LocalGit withIndex(Path file) {
    return with("GIT_INDEX_FILE", file)
        .withSetting("core.splitIndex", "false")
        .withSetting("core.sparseCheckout", "false")
        .withSetting("index.sparse", "false");
  }

  public LocalGit at(Path elsewhere) {
    return new LocalGit(program, elsewhere, variables);
  }

  /** Stdout without its line end, or empty if git says no. */
  public Optional<String> ask(String... arguments) {
    return attempt(() -> FileNames.decode(run(new byte[0], arguments)).replaceFirst("\n\\z", ""));
  }

  /** None if git says no. */
  public List<String> askFields(Collection<String> input, String... arguments) {
    return attempt(() -> fields(input, arguments)).orElse(List.of());
  }

  /** For a command that reads and writes lines. */
  public List<String> lines(Collection<String> input, String... arguments) {
    String text = input.stream().map(line -> line + "\n").collect(Collectors.joining());
    return new String(run(text.getBytes(UTF_8), arguments), UTF_8).lines().toList();
  }

  public Optional<String> commitOf(String revision) {
    return ask("rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}");
  }

  public boolean isAncestor(String commit, String of) {
    return ask("merge-base", "--is-ancestor", commit, of).isPresent();
  }

  @Override
  public byte[] run(byte[] input, String... arguments) {
    try (Scratch scratch = Scratch.create()) {
      Path in = Files.write(scratch.newPath(), input);
      Path errors = scratch.newPath();
      ProcessBuilder builder =
          new ProcessBuilder(
                  Stream.concat(Stream.of(program.toString()), Stream.of(arguments)).toList())
              .directory(directory.toFile())
              .redirectInput(in.toFile())
              .redirectError(errors.toFile());
      builder.environment().clear();
      builder.environment().putAll(variables);
      return outputOf(builder.start(), arguments[0], errors);
    } catch (IOException e) {
      throw Disk.failure("run git in", directory, e);
    }
  }

  private static byte[] outputOf(Process git, String command, Path errors) throws IOException {
    CompletableFuture<Process> exit = git.onExit().orTimeout(PATIENCE_MINUTES, TimeUnit.MINUTES);
    CompletableFuture<Boolean> timedOut =
        exit.handle((ended, late) -> late != null && git.toHandle().destroyForcibly());
    try (InputStream out = git.getInputStream()) {
      byte[] output = out.readNBytes(MAX_OUTPUT_BYTES + 1);
      if (output.length > MAX_OUTPUT_BYTES) {
        throw ErrorCode.TOO_LARGE.exception(
            "There are too many files: git %s lists over %d MiB of them."
                .formatted(command, MAX_OUTPUT_BYTES >> 20));
      }
      if (timedOut.join()) {
        throw ErrorCode.TIMEOUT.exception(
            "git %s ran for over %d minutes.".formatted(command, PATIENCE_MINUTES));
      }
      if (git.exitValue() != 0) {
        try (InputStream report = Files.newInputStream(errors)) {
          String text = new String(report.readNBytes(4 * MAX_REPORT_CHARS), UTF_8);
          throw ErrorCode.GIT_FAILED.exception(
              "git %s failed: %s".formatted(command, Text.oneLine(text, MAX_REPORT_CHARS)));
        }
      }
      return output;
    } finally {
      git.destroyForcibly();
    }
  }

  private static <T> Optional<T> attempt(Supplier<T> call) {
    try {
      return Optional.of(call.get());
    } catch (DroverException e) {
      if (ErrorCode.GIT_FAILED.matches(e)) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
