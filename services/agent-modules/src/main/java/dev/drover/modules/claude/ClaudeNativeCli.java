package dev.drover.modules.claude;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.internal.NativeCli;
import dev.drover.agent.internal.NativeConversation;
import dev.drover.agent.internal.NativeTranscript;
import dev.drover.modules.common.NativeFiles;
import dev.drover.modules.common.NativeLog;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Claude Code outside Drover. It has a folder for each directory that it has worked in. There, a
 * conversation is {@code <id>.jsonl}, and its side files are under {@code <id>/}.
 */
public final class ClaudeNativeCli implements NativeCli {
  private static final int MAX_FOLDER_CHARS = 200;
  private static final int SIDE_DEPTH = 6;
  private static final Pattern LOG = Pattern.compile("(" + NativeFiles.UUID + ")\\.jsonl");
  private static final Pattern SAVED =
      Pattern.compile("\\.claude/projects/[^/]+/((" + NativeFiles.UUID + ")(?:\\.jsonl|/.+))");

  /** Skills, agents and commands can bring hooks and shell commands too. */
  private static final Pattern SETTINGS =
      Pattern.compile("(?is)(.*/)?(\\.claude(/.*)?|\\.mcp\\.json)");

  /** Other rows hold what Claude Code takes up again as it resumes, such as the permission mode. */
  private static final Set<String> HISTORY =
      Set.of(
          "user",
          "assistant",
          "system",
          "attachment",
          "progress",
          "summary",
          "last-prompt",
          "custom-title",
          "ai-title");

  private final Path state;

  /**
   * @param environment the user's
   */
  public ClaudeNativeCli(Map<String, String> environment) {
    state = NativeFiles.stateDirectory(environment, "CLAUDE_CONFIG_DIR", ".claude");
  }

  @Override
  public AgentName agent() {
    AgentDescriptor agent = ClaudeCode.module().descriptor();
    return new AgentName(agent.id(), agent.label());
  }

  @Override
  public Path stateDirectory() {
    return state;
  }

  @Override
  public List<NativeConversation> conversationsIn(Path directory) {
    return NativeFiles.latestFirst(
        NativeFiles.under(folderOf(directory), 1).stream()
            .flatMap(file -> describe(file, directory).stream()));
  }

  @Override
  public NativeTranscript read(NativeConversation conversation, OutputStream copy) {
    NativeLog log = logAt(conversation.log());
    ClaudeTranscript transcript = new ClaudeTranscript(log);
    log.read(copy, UnaryOperator.identity(), transcript::accept);
    return transcript.finish();
  }

  @Override
  public void adopt(Path log, OutputStream copy) {
    logAt(log)
        .rewrite(
            copy,
            row ->
                Optional.of(row)
                    .filter(each -> HISTORY.contains(each.path("type").asText()))
                    .map(kept -> kept.without("permissionMode")));
  }

  @Override
  public List<Path> sideFilesOf(NativeConversation conversation) {
    Path folder = conversation.log().resolveSibling(conversation.id());
    return Files.isSymbolicLink(folder) ? List.of() : NativeFiles.under(folder, SIDE_DEPTH);
  }

  @Override
  public String savedPathOf(NativeConversation conversation, Path file, String directory) {
    return savedFolderOf(directory)
        + NativeFiles.pathFrom(requireNonNull(conversation.log().getParent()), file);
  }

  @Override
  public boolean isSavedPath(String path, String conversation, String directory) {
    return path.startsWith(savedFolderOf(directory))
        && placeOf(path, conversation, Path.of(directory)).isPresent();
  }

  @Override
  public Optional<Path> placeOf(String savedPath, String conversation, Path directory) {
    Matcher parts = SAVED.matcher(savedPath);
    return parts.matches()
            && parts.group(2).equals(conversation)
            && NativeFiles.staysInside(savedPath)
        ? Optional.of(folderOf(directory).resolve(parts.group(1)))
        : Optional.empty();
  }

  @Override
  public boolean runsPrograms(String path) {
    return SETTINGS.matcher(path).matches();
  }

  @Override
  public List<String> resumeCommand(String conversation) {
    return List.of("claude", "--resume", conversation);
  }

  /** Two directories can share a folder, as {@code a.b} and {@code a-b} do. */
  private Optional<NativeConversation> describe(Path file, Path directory) {
    Matcher name = LOG.matcher(String.valueOf(file.getFileName()));
    if (!name.matches()) {
      return Optional.empty();
    }
    List<ObjectNode> prompts = new ArrayList<>();
    logAt(file).skim(row -> !(ClaudeTranscript.promptIn(row).isPresent() && prompts.add(row)));
    if (prompts.isEmpty()) {
      return Optional.of(NativeFiles.describe(name.group(1), file, ""));
    }
    String began = prompts.get(0).path("cwd").asText("");
    boolean isOfNamesake =
        !began.equals(directory.toString())
            && folderNameOf(began).equals(folderNameOf(directory.toString()));
    return ClaudeTranscript.promptIn(prompts.get(0))
        .filter(prompt -> !isOfNamesake)
        .map(prompt -> NativeFiles.describe(name.group(1), file, prompt));
  }

  private NativeLog logAt(Path file) {
    return new NativeLog(file, "Claude Code");
  }

  private Path folderOf(Path directory) {
    return state.resolve("projects").resolve(folderNameOf(directory.toString()));
  }

  private static String savedFolderOf(String directory) {
    return ".claude/projects/" + folderNameOf(directory) + "/";
  }

  /** A dash stands for each UTF-16 unit but ASCII's letters and digits. A long name is hashed. */
  private static String folderNameOf(String directory) {
    StringBuilder name = new StringBuilder();
    directory
        .chars()
        .forEach(c -> name.append(c < 128 && Character.isLetterOrDigit(c) ? (char) c : '-'));
    return name.length() <= MAX_FOLDER_CHARS
        ? name.toString()
        : name.substring(0, MAX_FOLDER_CHARS)
            + "-"
            + Long.toString(Math.abs((long) directory.hashCode()), Character.MAX_RADIX);
  }
}
