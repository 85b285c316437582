package dev.drover.modules.claude;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.internal.NativeTranscript;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.json.Json;
import dev.drover.modules.common.CodingAgents;
import dev.drover.modules.common.NativeLog;
import dev.drover.modules.common.TurnDraft;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows of Claude Code's log as turns. Each row names its parent, and a person who goes
 * back to an earlier prompt begins a branch. Only the branch of the last prompt counts.
 */
final class ClaudeTranscript {
  private static final int NEWEST_MAJOR = 2;
  private static final String INTERRUPTED = "[Request interrupted";

  /** What the CLI itself writes in the user's name. */
  private static final Pattern OWN_TEXT =
      Pattern.compile(
          "<(system-reminder|local-command-\\w+|command-name|bash-\\w+|task-notification|ide_\\w+)>");

  /** A command that expands to a prompt, as a skill does. */
  private static final Pattern COMMAND =
      Pattern.compile(
          "(?s)<command-message>[^<]*</command-message>\\s*<command-name>([^<]*)</command-name>\\s*(?:<command-args>(.*)</command-args>)?");

  /** A turn, and the one that it follows. */
  private static final class Branch {
    final @Nullable Branch earlier;
    final @Nullable TurnDraft turn;

    Branch(@Nullable Branch earlier, @Nullable TurnDraft turn) {
      this.earlier = earlier;
      this.turn = turn;
    }
  }

  private final NativeLog log;
  private final Branch root = new Branch(null, null);
  private final Map<String, Branch> byRow = new HashMap<>();
  private Branch latest = root;
  private @Nullable String version;

  ClaudeTranscript(NativeLog log) {
    this.log = log;
  }

  /** What a person has asked in the row, if anything. */
  static Optional<String> promptIn(JsonNode row) {
    if (!row.path("type").asText().equals("user")
        || Stream.of("isMeta", "isCompactSummary", "isSidechain")
            .anyMatch(flag -> row.path(flag).asBoolean())
        || blocksOf(row).anyMatch(block -> block.has("tool_use_id"))) {
      return Optional.empty();
    }
    String text =
        blocksOf(row)
            .map(block -> block.has("source") ? "(an attachment)" : block.path("text").asText(""))
            .filter(part -> !part.startsWith(INTERRUPTED) && !OWN_TEXT.matcher(part).lookingAt())
            .collect(Collectors.joining("\n"));
    Matcher command = COMMAND.matcher(text);
    return Optional.of(
            command.lookingAt()
                ? (command.group(1) + " " + requireNonNullElse(command.group(2), "")).strip()
                : text)
        .filter(prompt -> !prompt.isBlank());
  }

  void accept(ObjectNode row) {
    if (row.path("version").isTextual()) {
      version = row.path("version").asText();
      log.checkVersion(version, NEWEST_MAJOR);
    }
    String id = row.path("uuid").asText();
    if (id.isEmpty() || byRow.containsKey(id) || row.path("isSidechain").asBoolean()) {
      return;
    }
    Branch branch = parentOf(row);
    Optional<String> prompt = promptIn(row);
    if (prompt.isPresent()) {
      branch = new Branch(branch, new TurnDraft(prompt.get(), log.timeOf(row)));
      latest = branch;
    } else if (branch.turn != null) {
      add(row, branch.turn);
    }
    byRow.put(id, branch);
  }

  NativeTranscript finish() {
    Deque<TurnDraft> turns = new ArrayDeque<>();
    for (Branch at = latest; at != null && at.turn != null; at = at.earlier) {
      turns.addFirst(at.turn);
    }
    return log.transcript(version, List.copyOf(turns));
  }

  /** A compaction has only a logical parent. If a parent is lost, the row goes on from the last. */
  private Branch parentOf(JsonNode row) {
    JsonNode parent = row.path(row.has("logicalParentUuid") ? "logicalParentUuid" : "parentUuid");
    return parent.isNull() && !row.has("compactMetadata")
        ? root
        : byRow.getOrDefault(parent.asText(), latest);
  }

  private void add(JsonNode row, TurnDraft turn) {
    Instant time = log.timeOf(row);
    boolean isAgents = row.path("type").asText().equals("assistant");
    if (row.path("isApiErrorMessage").asBoolean()) {
      turn.failed(CodingAgents.textOf(row.at("/message/content")), time);
    } else if (isAgents && !row.at("/message/model").asText().equals("<synthetic>")) {
      boolean isLast = !row.at("/message/stop_reason").asText().equals("tool_use");
      blocksOf(row).forEach(block -> addAgents(block, turn, isLast, time));
    } else if (!isAgents) {
      blocksOf(row).forEach(block -> addUsers(block, turn, time));
    }
  }

  private static void addAgents(JsonNode block, TurnDraft turn, boolean isLast, Instant time) {
    String type = block.path("type").asText();
    String tool = block.path("name").asText("tool");
    switch (type) {
      case "text" -> turn.said(block.path("text").asText(""));
      case "thinking" -> turn.thought(block.path("thinking").asText(""));
      case "tool_use" ->
          turn.called(
              block.path("id").asText(),
              tool,
              Content.kindOf(tool),
              Content.titleOf(block.path("input")));
      default -> {}
    }
    turn.standsAs(
        isLast && type.equals("text") ? TurnStatus.SUCCEEDED : TurnStatus.INTERRUPTED, time);
  }

  private static void addUsers(JsonNode block, TurnDraft turn, Instant time) {
    if (block.has("tool_use_id")) {
      turn.returned(
          block.path("tool_use_id").asText(),
          CodingAgents.textOf(block.path("content")),
          block.path("is_error").asBoolean());
    } else if (block.path("text").asText("").startsWith(INTERRUPTED)) {
      turn.standsAs(TurnStatus.INTERRUPTED, time);
    }
  }

  private static Stream<JsonNode> blocksOf(JsonNode row) {
    JsonNode content = row.at("/message/content");
    return content.isTextual()
        ? Stream.of(Json.object().put("type", "text").put("text", content.asText()))
        : content.valueStream();
  }
}
