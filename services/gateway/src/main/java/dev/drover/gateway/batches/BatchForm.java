package dev.drover.gateway.batches;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.pullrequests.PublishRules;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.api.BatchPublication;
import dev.drover.model.api.NewBatch;
import dev.drover.model.api.NewTask;
import dev.drover.model.api.PullRequestOptions;
import dev.drover.model.event.Budget;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Checks what can be told from a request for a batch alone, and fills in its defaults. Pure. */
public final class BatchForm {
  private static final int USUAL_CONCURRENCY = 4;
  private static final int MAX_AGENTS = 20;
  private static final int MAX_KEY_CHARS = 100;
  private static final int MAX_TASK_BYTES = 512 * 1024;
  private static final int MAX_BYTES = 16 << 20;
  private static final int TITLE_CHARS = 80;

  private BatchForm() {}

  /** Sees to the request's JSON before it is bound. */
  public static void adjust(ObjectNode json) {
    // An empty list would be bound as an absent one is, and the task would then run once.
    for (String list : List.of("repos", "agents", "items")) {
      if (json.path(list).isArray() && json.path(list).isEmpty()) {
        throw Problem.invalid(
            "'%s' is empty, so there is nothing to run. Fill it, or leave it out.".formatted(list));
      }
    }
    wholeNumbersToIntegers(json);
  }

  /** A protobuf Struct has no integers, so over gRPC {@code attempts} comes as 3.0. */
  private static void wholeNumbersToIntegers(JsonNode json) {
    if (json instanceof ObjectNode object) {
      object.properties().stream()
          .filter(
              field ->
                  field.getValue().isFloatingPointNumber()
                      && field.getValue().canConvertToExactIntegral()
                      && field.getValue().canConvertToLong())
          .forEach(field -> field.setValue(LongNode.valueOf(field.getValue().asLong())));
    }
    json.forEach(BatchForm::wholeNumbersToIntegers);
  }

  /** Its work grows with the request, so it is not for the event loop. */
  static Combinations check(NewBatch asked) {
    Combinations all = new Combinations(asked);
    if (all.count() > NewBatch.MAX_ITEMS) {
      throw ErrorCode.TOO_LARGE.exception(
          "These repositories, items and agents make %d combinations, and a batch has at most %d. Split it."
              .formatted(all.count(), NewBatch.MAX_ITEMS));
    }
    if (asked.agents().size() > MAX_AGENTS) {
      throw Problem.invalid("'agents' names at most " + MAX_AGENTS + ".");
    }
    if (Json.bytes(asked).length > MAX_BYTES) {
      throw ErrorCode.TOO_LARGE.exception(
          "A batch takes at most " + MAX_BYTES + " bytes. Split it.");
    }
    if (asked.from() != null && !asked.repos().isEmpty()) {
      throw Problem.invalid(
          "Give 'from' or 'repos', and not both: a fork has its original's files.");
    }
    at("task", () -> checkFields(asked.task(), asked));
    checkEach(
        "repos",
        asked.repos(),
        url -> {
          Fields.checkWorkspace(Workspace.cloneOf(url));
          return url.replaceFirst("^file://", "")
              .replaceFirst("/+$", "")
              .replaceFirst("^(\\w.*)\\.git$", "$1");
        });
    checkEach(
        "agents",
        asked.agents(),
        agent -> {
          if (Stream.of(requireNonNull(Fields.shortText("agents", agent)).split(":", 2))
              .anyMatch(String::isBlank)) {
            throw Problem.invalid("Give an agent's id, or ID:MODEL.");
          }
          return agent;
        });
    checkEach(
        "items",
        asked.items(),
        item -> {
          checkFields(item, asked);
          return keyOf(item);
        });
    if (asked.publish() != null) {
      checkBranches(all, asked.publish());
      checkPullRequests(asked.publish());
    }
    if (asked.trial() != null) {
      Fields.within("trial", asked.trial(), 1, NewBatch.MAX_ITEMS);
    }
    int concurrency =
        requireNonNullElse(asked.concurrency(), Math.max(USUAL_CONCURRENCY, all.agents()));
    return new Combinations(
        asked
            .withConcurrency(Fields.within("concurrency", concurrency, 1, NewBatch.MAX_CONCURRENCY))
            .withBudget(Budget.NONE.equals(asked.budget()) ? null : asked.budget())
            .withTitle(Fields.shortText("title", asked.title())));
  }

  /** With a title, if it has none. */
  static NewBatch titled(NewBatch asked, NewTask first) {
    return asked.title() != null
        ? asked
        : asked.withTitle(
            asked.task().path("title").asText(Text.oneLine(first.prompt(), TITLE_CHARS)));
  }

  /** The failure, with the place in the request that it is about. */
  static DroverException located(String place, DroverException failure) {
    String why =
        failure instanceof MalformedJsonException malformed
            ? "It is no valid task: " + malformed.problem() + "."
            : failure.getMessage();
    return new DroverException(failure.code(), place + ": " + why);
  }

  private static void checkFields(ObjectNode fields, NewBatch asked) {
    if (Json.bytes(fields).length > MAX_TASK_BYTES) {
      throw ErrorCode.TOO_LARGE.exception("It takes more than " + MAX_TASK_BYTES + " bytes.");
    }
    if (fields.hasNonNull("delegation")) {
      throw Problem.invalid(
          "A batch's tasks cannot delegate, as their children would be outside its concurrency and its budget.");
    }
    if (!asked.agents().isEmpty()
        && (fields.hasNonNull("capability") || !fields.path("agent").asText("").isEmpty())) {
      throw Problem.invalid("Beside 'agents', give no 'agent' or 'capability'.");
    }
    JsonNode workspace = fields.path("workspace");
    if (asked.from() != null && workspace.isObject()) {
      throw Problem.invalid("Beside 'from', give no 'workspace': a fork has its original's files.");
    }
    if (!asked.repos().isEmpty()
        && (workspace.hasNonNull("url")
            || !workspace.path("kind").asText("clone").equals("clone"))) {
      throw Problem.invalid(
          "Beside 'repos', a 'workspace' names no place of its own. It can give 'ref', 'setup' and the like.");
    }
  }

  private static String keyOf(ObjectNode item) {
    JsonNode key = item.path("key");
    if (!(key.isTextual() || key.isIntegralNumber())
        || key.asText().isBlank()
        || key.asText().length() > MAX_KEY_CHARS
        || key.asText().chars().anyMatch(Character::isISOControl)) {
      throw Problem.invalid(
          "Each item needs a 'key': one line of 1 to " + MAX_KEY_CHARS + " characters.");
    }
    return key.asText();
  }

  static void checkBranches(Combinations all, BatchPublication publish) {
    Fields.checkRef("publish.branch", publish.branch());
    Fields.checkArgument("publish.message", publish.message());
    Map<String, Integer> taken = new HashMap<>();
    for (int item = 0; item < all.size() && all.repoIndexOf(item) == 0; item++) {
      String branch = all.branchOf(item, publish);
      String place = placeOf(all, item);
      at(place, () -> Fields.checkRef("publish.branch", branch));
      Integer earlier = taken.putIfAbsent(branch, item);
      if (earlier != null) {
        throw located(
            place,
            Problem.invalid(
                "It would be published to the branch '%s', as %s is. Rename one."
                    .formatted(branch, placeOf(all, earlier))));
      }
    }
  }

  private static void checkPullRequests(BatchPublication publish) {
    PullRequestOptions options = publish.pullRequest();
    if (options == null) {
      return;
    }
    PublishRules.checkOptions("publish.pullRequest", options);
    if (Boolean.FALSE.equals(publish.push())) {
      throw Problem.invalid("A pull request needs its branch pushed. Leave 'push' out.");
    }
    if (options.follow()) {
      throw Problem.invalid(
          "A batch's tasks stop once they are done, so it cannot follow their pull requests. Leave 'follow' out.");
    }
  }

  private static String placeOf(Combinations all, int item) {
    return all.asked().items().isEmpty()
        ? "agents[" + all.agentIndexOf(item) + "]"
        : "items[" + all.entryIndexOf(item) + "]";
  }

  /** {@code identity} checks an entry, and gives what no other entry may have. */
  private static <T> void checkEach(String list, List<T> entries, Function<T, String> identity) {
    Map<String, Integer> seen = new HashMap<>();
    for (int i = 0; i < entries.size(); i++) {
      int index = i;
      at(
          list + "[" + index + "]",
          () -> {
            String name = identity.apply(entries.get(index));
            Integer earlier = seen.putIfAbsent(name, index);
            if (earlier != null) {
              throw Problem.invalid(
                  "'%s' is a duplicate of %s[%d]. Remove one."
                      .formatted(Text.oneLine(name, 200), list, earlier));
            }
          });
    }
  }

  private static void at(String place, Runnable check) {
    try {
      check.run();
    } catch (DroverException e) {
      throw located(place, e);
    }
  }
}
