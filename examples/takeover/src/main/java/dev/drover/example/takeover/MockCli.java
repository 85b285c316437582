package dev.drover.example.takeover;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.Daemons;
import dev.drover.model.json.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A coding agent with a script for a model. It speaks ACP, really runs its tools, and keeps its
 * conversations under its home. Each call of its "model" takes 100 tokens in and 10 out.
 *
 * <p>A prompt's last line decides what it does: {@code RUN: command} and {@code WRITE: path} ask
 * first, and {@code &&&} parts several that are asked at once. {@code SPEND} goes on until it is
 * cancelled, {@code DRAW} returns an image, and {@code RECALL} repeats all that it has been told.
 */
public final class MockCli {
  private static final Pattern TOOL = Pattern.compile("(RUN|WRITE): (.+)");
  private static final Path CONVERSATIONS =
      Path.of(requireNonNull(System.getenv("HOME")), ".mock-cli/conversations");

  private final String model;
  private final Map<String, CompletableFuture<Boolean>> asked = new ConcurrentHashMap<>();
  private volatile CompletableFuture<Void> cancelled = new CompletableFuture<>();
  private String session = "";

  private MockCli(String model) {
    this.model = model;
  }

  public static void main(String[] arguments) throws IOException {
    MockCli cli =
        new MockCli(arguments.length == 0 ? "mock-small" : arguments[0].replace("--model=", ""));
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      cli.hear(Json.parseObject(line.getBytes(UTF_8)));
    }
  }

  private void hear(JsonNode message) {
    JsonNode id = message.path("id");
    JsonNode params = message.path("params");
    switch (message.path("method").asText()) {
      case "initialize" ->
          reply(
              id,
              Map.of(
                  "protocolVersion",
                  1,
                  "agentCapabilities",
                  Map.of("loadSession", true, "promptCapabilities", Map.of("image", true))));
      case "session/new", "session/load" -> {
        session = params.path("sessionId").asText(UUID.randomUUID().toString());
        reply(
            id,
            Map.of(
                "sessionId",
                session,
                "models",
                Map.of("currentModelId", model, "availableModels", List.of())));
      }
      case "session/prompt" -> {
        cancelled = new CompletableFuture<>();
        CompletableFuture.runAsync(
                () -> turn(params.path("prompt")),
                task -> Daemons.named("turn").newThread(task).start())
            .whenComplete(
                (done, failure) ->
                    reply(
                        id,
                        Map.of(
                            "stopReason",
                            failure != null
                                ? "refusal"
                                : cancelled.isDone() ? "cancelled" : "end_turn")));
      }
      case "session/cancel" -> cancelled.complete(null);
      default ->
          Optional.ofNullable(asked.remove(id.asText()))
              .ifPresent(
                  answer ->
                      answer.complete(
                          message.at("/result/outcome/optionId").asText().equals("yes")));
    }
  }

  private void turn(JsonNode blocks) {
    String prompt = blocks.at("/0/text").asText();
    String last = prompt.strip().replaceFirst("(?s).*\\n", "");
    try {
      Path memory = Files.createDirectories(CONVERSATIONS).resolve(session + ".txt");
      Files.writeString(
          memory, prompt + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      if (TOOL.matcher(last).find()) {
        useTools(last);
      } else if (last.equals("SPEND")) {
        while (!cancelled.isDone()) {
          say(".");
          Thread.sleep(50);
        }
      } else if (last.equals("DRAW")) {
        update(
            Map.of(
                "sessionUpdate",
                "agent_message_chunk",
                "content",
                Map.of(
                    "type", "image", "mimeType", "image/gif", "data", "GIF89a".getBytes(UTF_8))));
      } else {
        say(
            last.equals("RECALL")
                ? Files.readString(memory)
                : "%s saw %d image(s) and: %s".formatted(model, blocks.size() - 1, prompt));
      }
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private record Call(String id, String command, CompletableFuture<Boolean> allowed) {}

  private void useTools(String line) throws IOException {
    List<Call> calls =
        Stream.of(line.split("&&&", -1))
            .map(TOOL::matcher)
            .filter(Matcher::find)
            .map(tool -> ask(tool.group(1), tool.group(2).strip()))
            .toList();
    for (Call call : calls) {
      boolean allowed = call.allowed().join();
      String output =
          allowed
              ? new String(
                  new ProcessBuilder("sh", "-c", call.command())
                      .redirectErrorStream(true)
                      .start()
                      .getInputStream()
                      .readAllBytes(),
                  UTF_8)
              : "denied\n";
      update(
          Map.of(
              "sessionUpdate",
              "tool_call_update",
              "toolCallId",
              call.id(),
              "status",
              allowed ? "completed" : "failed"));
      say(output.isEmpty() ? "done\n" : output);
    }
  }

  private Call ask(String verb, String subject) {
    boolean runs = verb.equals("RUN");
    Call call =
        new Call(
            UUID.randomUUID().toString(),
            runs ? subject : "echo written >" + subject,
            new CompletableFuture<>());
    asked.put(call.id(), call.allowed());
    Object tool =
        Map.of(
            "toolCallId",
            call.id(),
            "title",
            subject,
            "kind",
            runs ? "execute" : "edit",
            "rawInput",
            Map.of(runs ? "command" : "path", subject));
    Object options =
        List.of(
            Map.of("optionId", "yes", "kind", "allow_once", "name", "Yes"),
            Map.of("optionId", "no", "kind", "reject_once", "name", "No"));
    send(
        Map.of(
            "id",
            call.id(),
            "method",
            "session/request_permission",
            "params",
            Map.of("sessionId", session, "toolCall", tool, "options", options)));
    return call;
  }

  private void say(String text) {
    Object usage = Map.of("inputTokens", 100, "outputTokens", 10, "totalTokens", 110);
    update(
        Map.of(
            "sessionUpdate",
            "agent_message_chunk",
            "content",
            Map.of("type", "text", "text", text),
            "_meta",
            Map.of("usage", usage)));
  }

  private void update(Object update) {
    send(
        Map.of(
            "method", "session/update", "params", Map.of("sessionId", session, "update", update)));
  }

  private static void reply(JsonNode id, Object result) {
    send(Map.of("id", id, "result", result));
  }

  private static synchronized void send(Map<String, Object> message) {
    System.out.writeBytes(
        (Json.text(((ObjectNode) Json.tree(message)).put("jsonrpc", "2.0")) + "\n")
            .getBytes(UTF_8));
    System.out.flush();
  }
}
