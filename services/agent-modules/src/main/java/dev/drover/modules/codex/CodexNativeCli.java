package dev.drover.modules.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.internal.NativeCli;
import dev.drover.agent.internal.NativeConversation;
import dev.drover.agent.internal.NativeTranscript;
import dev.drover.modules.common.NativeFiles;
import dev.drover.modules.common.NativeLog;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Codex outside Drover. A conversation is one file, its rollout, in a folder for the day on which
 * it began. The first record names its directory.
 */
public final class CodexNativeCli implements NativeCli {
  private static final int DEPTH = 4;
  private static final String PROVIDER = "model_provider";
  private static final String PROVIDER_ID = "model_provider_id";
  private static final String THREAD_SETTINGS = "/payload/thread_settings";
  private static final String ROLLOUT = "rollout-[\\dT-]+-(" + NativeFiles.UUID + ")\\.jsonl";
  private static final Pattern LOG = Pattern.compile(ROLLOUT);
  private static final Pattern SAVED =
      Pattern.compile("\\.codex/(sessions/\\d{4}/\\d\\d/\\d\\d/" + ROLLOUT + ")");

  /** It holds a project's configuration, hooks and rules. */
  private static final Pattern SETTINGS = Pattern.compile("(?is)(.*/)?\\.codex(/.*)?");

  private final Path state;

  /**
   * @param environment the user's
   */
  public CodexNativeCli(Map<String, String> environment) {
    state = NativeFiles.stateDirectory(environment, "CODEX_HOME", ".codex");
  }

  @Override
  public AgentName agent() {
    AgentDescriptor agent = Codex.module().descriptor();
    return new AgentName(agent.id(), agent.label());
  }

  @Override
  public Path stateDirectory() {
    return state;
  }

  @Override
  public List<NativeConversation> conversationsIn(Path directory) {
    return NativeFiles.latestFirst(
        NativeFiles.under(state.resolve("sessions"), DEPTH).stream()
            .flatMap(file -> describe(file, directory).stream()));
  }

  @Override
  public NativeTranscript read(NativeConversation conversation, OutputStream copy) {
    NativeLog log = logAt(conversation.log());
    CodexTranscript transcript = new CodexTranscript(log);
    log.read(copy, CodexNativeCli::withoutProvider, transcript::accept);
    return transcript.finish();
  }

  @Override
  public void adopt(Path log, OutputStream copy) {
    logAt(log).rewrite(copy, new AdoptedRollout(state)::adopt);
  }

  @Override
  public List<Path> sideFilesOf(NativeConversation conversation) {
    return List.of();
  }

  @Override
  public String savedPathOf(NativeConversation conversation, Path file, String directory) {
    return ".codex/" + NativeFiles.pathFrom(state, file);
  }

  @Override
  public boolean isSavedPath(String path, String conversation, String directory) {
    return placeOf(path, conversation, Path.of(directory)).isPresent();
  }

  @Override
  public Optional<Path> placeOf(String savedPath, String conversation, Path directory) {
    Matcher parts = SAVED.matcher(savedPath);
    return parts.matches() && parts.group(2).equals(conversation)
        ? Optional.of(state.resolve(parts.group(1)))
        : Optional.empty();
  }

  @Override
  public boolean runsPrograms(String path) {
    return SETTINGS.matcher(path).matches();
  }

  @Override
  public List<String> resumeCommand(String conversation) {
    return List.of("codex", "resume", conversation);
  }

  private Optional<NativeConversation> describe(Path file, Path directory) {
    Matcher name = LOG.matcher(String.valueOf(file.getFileName()));
    if (!name.matches()) {
      return Optional.empty();
    }
    Beginning beginning = new Beginning(directory);
    logAt(file).skim(beginning::readsOnAfter);
    return beginning.isHere
        ? Optional.of(NativeFiles.describe(name.group(1), file, beginning.prompt))
        : Optional.empty();
  }

  /**
   * Codex resumes a thread only with the provider that it names. With none, it can be given one.
   */
  private static ObjectNode withoutProvider(ObjectNode record) {
    if (!record.path("payload").has(PROVIDER) && !record.at(THREAD_SETTINGS).has(PROVIDER_ID)) {
      return record;
    }
    ObjectNode portable = record.deepCopy();
    portable.withObjectProperty("payload").remove(PROVIDER);
    if (portable.at(THREAD_SETTINGS) instanceof ObjectNode settings) {
      settings.remove(PROVIDER_ID);
    }
    return portable;
  }

  private static NativeLog logAt(Path file) {
    return new NativeLog(file, "Codex");
  }

  /** What the first records of a rollout say. */
  private static final class Beginning {
    private final Path directory;
    boolean isHere;
    String prompt = "";

    Beginning(Path directory) {
      this.directory = directory;
    }

    boolean readsOnAfter(ObjectNode record) {
      JsonNode payload = record.path("payload");
      isHere |=
          payload.path("cwd").asText().equals(directory.toString())
              && !payload.path("source").has("subagent");
      prompt = CodexTranscript.promptIn(record).orElse("");
      return isHere && prompt.isEmpty();
    }
  }
}
