package dev.drover.gateway.pullrequests;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the pull requests' topic adds up to.
 *
 * <p>A record holds a whole pull request, under the key {@code SESSION/BRANCH/VERSION/WRITER}. The
 * highest version counts, and of its records the first. So of two gateways that change the same
 * state one wins, and every reader agrees which, also after compaction. Version 0 is a claim to
 * open the pull request, and holds none.
 */
final class PullRequestTable {
  static final int FORMAT = 1;
  private static final Logger LOG = LoggerFactory.getLogger(PullRequestTable.class);

  /** The value of a record. */
  record Stored(int v, @Nullable TrackedPullRequest pullRequest) {}

  record RecordKey(TrackedPullRequest.Id id, long version, String writer) {
    private static final Pattern FORM = Pattern.compile("([^/]+)/([^/]+)/(\\d{1,18})/([^/]+)");

    static Optional<RecordKey> parse(String text) {
      Matcher parts = FORM.matcher(text);
      return parts.matches() && Ids.isWellFormed(parts.group(1))
          ? Optional.of(
              new RecordKey(
                  new TrackedPullRequest.Id(new SessionId(parts.group(1)), parts.group(2)),
                  Long.parseLong(parts.group(3)),
                  parts.group(4)))
          : Optional.empty();
    }

    @Override
    public String toString() {
      return id.session() + "/" + id.branchDigest() + "/" + version + "/" + writer;
    }
  }

  /** The record that counts. A claim has no value, nor has a record that cannot be read. */
  record Current(RecordKey key, @Nullable TrackedPullRequest value) {}

  private static final class Slot {
    final Set<RecordKey> keys = new LinkedHashSet<>();
    @Nullable Current current;
  }

  private final Map<SessionId, Map<TrackedPullRequest.Id, Slot>> sessions = new HashMap<>();
  private final Map<TrackedPullRequest.Id, TrackedPullRequest> followed = new LinkedHashMap<>();

  /** Safe on any thread. */
  static @Nullable TrackedPullRequest parse(RecordKey key, byte[] value) {
    try {
      JsonNode json = Json.read(value, JsonNode.class);
      if (json.path("v").asInt() == FORMAT) {
        return Json.convert(json, Stored.class).pullRequest();
      }
      LOG.warn("The record {} is of a later release, so this gateway does not follow it.", key);
    } catch (MalformedJsonException e) {
      LOG.warn(
          "The record {} cannot be read, so this gateway does not follow it. {}",
          key,
          e.getMessage());
    }
    return null;
  }

  void put(RecordKey key, @Nullable TrackedPullRequest value) {
    Slot slot =
        sessions
            .computeIfAbsent(key.id().session(), any -> new HashMap<>())
            .computeIfAbsent(key.id(), any -> new Slot());
    slot.keys.add(key);
    if (slot.current == null || key.version() > slot.current.key().version()) {
      slot.current = new Current(key, value);
      if (value != null && value.active().isPresent()) {
        followed.put(key.id(), value);
      } else {
        followed.remove(key.id());
      }
    }
  }

  void remove(RecordKey key) {
    Map<TrackedPullRequest.Id, Slot> slots = sessions.get(key.id().session());
    Slot slot = slots == null ? null : slots.get(key.id());
    if (slots == null || slot == null) {
      return;
    }
    slot.keys.remove(key);
    if (slot.current != null && slot.current.key().equals(key)) {
      slot.current = null;
      followed.remove(key.id());
    }
    if (slot.keys.isEmpty()) {
      slots.remove(key.id());
    }
    if (slots.isEmpty()) {
      sessions.remove(key.id().session());
    }
  }

  Optional<Current> current(TrackedPullRequest.Id id) {
    return slotOf(id).map(slot -> slot.current);
  }

  Optional<TrackedPullRequest> find(TrackedPullRequest.Id id) {
    return current(id).map(Current::value);
  }

  /** The records that no longer count, or never did. */
  List<RecordKey> leftovers(TrackedPullRequest.Id id) {
    return slotOf(id).stream()
        .flatMap(
            slot ->
                slot.keys.stream()
                    .filter(key -> slot.current == null || !key.equals(slot.current.key())))
        .toList();
  }

  Set<TrackedPullRequest.Id> idsOf(SessionId session) {
    return Set.copyOf(sessions.getOrDefault(session, Map.of()).keySet());
  }

  List<TrackedPullRequest> of(SessionId session) {
    return idsOf(session).stream()
        .flatMap(id -> find(id).stream())
        .sorted(Comparator.comparingLong(each -> each.link().number()))
        .toList();
  }

  Optional<TrackedPullRequest> followedBy(SessionId session) {
    return of(session).stream().filter(each -> each.active().isPresent()).findFirst();
  }

  List<TrackedPullRequest> followed() {
    return List.copyOf(followed.values());
  }

  List<SessionId> sessions() {
    return List.copyOf(sessions.keySet());
  }

  private Optional<Slot> slotOf(TrackedPullRequest.Id id) {
    return Optional.ofNullable(sessions.getOrDefault(id.session(), Map.of()).get(id));
  }
}
