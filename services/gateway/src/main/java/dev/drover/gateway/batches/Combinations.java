package dev.drover.gateway.batches;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.batches.BatchRecord.Page;
import dev.drover.model.api.BatchPublication;
import dev.drover.model.api.NewBatch;
import dev.drover.model.api.NewTask;
import dev.drover.model.internal.Bounds;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The items of a batch: every repository with every entry of {@code items} and every agent, in that
 * order. Pure.
 */
record Combinations(NewBatch asked) {
  private static final int PAGE_BYTES = 600_000;
  private static final String KEY = "key";
  private static final String PAYLOAD = "payload";
  private static final String PROMPT = "prompt";
  private static final String WORKSPACE = "workspace";

  static Combinations of(NewBatch withoutLists, List<Page> pages) {
    return new Combinations(
        with(
            withoutLists,
            pages.stream().flatMap(page -> page.repos().stream()).toList(),
            pages.stream().flatMap(page -> page.items().stream()).toList()));
  }

  /** The request without what {@link #pages} holds. */
  NewBatch withoutLists() {
    return with(asked, List.of(), List.of());
  }

  List<Page> pages() {
    List<Page> pages = new ArrayList<>();
    inPages(asked.repos()).forEach(repos -> pages.add(new Page(pages.size(), repos, List.of())));
    inPages(asked.items()).forEach(items -> pages.add(new Page(pages.size(), List.of(), items)));
    return pages;
  }

  /** A long, as it is asked before it is known to be small. */
  long count() {
    return (long) Math.max(1, asked.repos().size()) * entries() * agents();
  }

  int size() {
    return Math.toIntExact(count());
  }

  /** How many items each piece of work has. */
  int agents() {
    return Math.max(1, asked.agents().size());
  }

  boolean isRace() {
    return agents() > 1;
  }

  int workOf(int item) {
    return item / agents();
  }

  /** Its place among the repositories. */
  int repoIndexOf(int item) {
    return workOf(item) / entries();
  }

  /** Its place among the entries. */
  int entryIndexOf(int item) {
    return workOf(item) % entries();
  }

  /** Its place among the agents. */
  int agentIndexOf(int item) {
    return item % agents();
  }

  @Nullable String repoOf(int item) {
    return asked.repos().isEmpty() ? null : asked.repos().get(repoIndexOf(item));
  }

  /** Empty if the batch has no entries. */
  ObjectNode entryOf(int item) {
    return asked.items().isEmpty() ? Json.object() : asked.items().get(entryIndexOf(item));
  }

  @Nullable String agentOf(int item) {
    return asked.agents().isEmpty() ? fieldOf(item, "agent") : partsOfAgent(item).get(0);
  }

  @Nullable String modelOf(int item) {
    List<String> parts = asked.agents().isEmpty() ? List.of() : partsOfAgent(item);
    return parts.size() > 1 ? parts.get(1) : fieldOf(item, "model");
  }

  boolean namesACapability(int item) {
    return fieldOf(item, "capability") != null;
  }

  String keyOf(int item) {
    return !asked.items().isEmpty()
        ? entryOf(item).path(KEY).asText()
        : !asked.repos().isEmpty()
            ? requireNonNull(repoOf(item))
            : !asked.agents().isEmpty() ? asked.agents().get(agentIndexOf(item)) : "task";
  }

  /** The ids of the blobs that its tasks attach. */
  Stream<String> attachments() {
    return Stream.concat(Stream.of(asked.task()), asked.items().stream())
        .flatMap(fields -> fields.path("attachments").valueStream())
        .map(attachment -> attachment.path("blob").asText());
  }

  /** Two items of one repository never share a branch. */
  String branchOf(int item, BatchPublication publish) {
    return publish.branch()
        + (asked.items().isEmpty() ? "" : "-" + inBranch(keyOf(item)))
        + (isRace() ? "-" + inBranch(asked.agents().get(agentIndexOf(item))) : "");
  }

  static String inBranch(String text) {
    return text.replaceAll("[^\\p{L}\\p{N}_-]+", "-");
  }

  /**
   * Throws if the fields do not make a task. {@code defaults} has those that neither the batch nor
   * the item gives.
   */
  NewTask taskOf(int item, ObjectNode defaults) {
    return taskOf(item, defaults, entryOf(item));
  }

  /** The same, with another entry in place of the item's own. */
  NewTask taskOf(int item, ObjectNode defaults, ObjectNode entry) {
    ObjectNode task = Json.object().put("onLost", "continue").put("attachPayload", true);
    merge(task, defaults);
    merge(task, asked.task());
    merge(task, entry.deepCopy().without(KEY));
    if (!asked.agents().isEmpty()) {
      merge(task, Json.object().put("agent", agentOf(item)).put("model", modelOf(item)));
    }
    String repo = repoOf(item);
    if (repo != null) {
      merge(task, Json.object().set(WORKSPACE, Json.object().put("url", repo)));
      task.withObjectProperty(WORKSPACE).put("kind", "clone");
    }
    NewTask bound = NewTask.from(task);
    Bounds.check(bound);
    return bound;
  }

  /**
   * Objects are merged one level deep. A workspace of another kind shares nothing with the one
   * before.
   */
  private static void merge(ObjectNode task, ObjectNode more) {
    more.forEachEntry(
        (field, value) -> {
          if (value.isNull()) {
            return;
          }
          if (field.equals(PROMPT) || (field.equals(PAYLOAD) && value.isTextual())) {
            merge(task, Json.object().set(PAYLOAD, Json.object().set(PROMPT, value)));
          } else if (task.get(field) instanceof ObjectNode earlier
              && value instanceof ObjectNode later
              && canMerge(field, earlier, later)) {
            earlier.setAll(later.deepCopy());
          } else {
            task.set(field, value.deepCopy());
          }
        });
  }

  private static boolean canMerge(String field, ObjectNode earlier, ObjectNode later) {
    boolean isOtherPlace =
        field.equals(WORKSPACE)
            && earlier.has("kind")
            && later.has("kind")
            && !earlier.get("kind").equals(later.get("kind"));
    return !isOtherPlace && !field.equals("outputSchema");
  }

  private int entries() {
    return Math.max(1, asked.items().size());
  }

  private List<String> partsOfAgent(int item) {
    return List.of(asked.agents().get(agentIndexOf(item)).split(":", 2));
  }

  private @Nullable String fieldOf(int item, String field) {
    return Stream.of(entryOf(item), asked.task())
        .map(json -> json.path(field).asText(""))
        .filter(text -> !text.isEmpty())
        .findFirst()
        .orElse(null);
  }

  private static NewBatch with(NewBatch batch, List<String> repos, List<ObjectNode> items) {
    return Records.with(Records.with(batch, "repos", repos), "items", items);
  }

  private static <T> List<List<T>> inPages(List<T> values) {
    List<List<T>> pages = new ArrayList<>();
    int room = 0;
    for (T value : values) {
      int bytes = Json.bytes(value).length + 1;
      if (bytes > room) {
        pages.add(new ArrayList<>());
        room = PAGE_BYTES;
      }
      pages.get(pages.size() - 1).add(value);
      room -= bytes;
    }
    return pages;
  }
}
