package dev.drover.gateway.pullrequests;

import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.loop.OnDemandTopic;
import dev.drover.gateway.pullrequests.PullRequestTable.Current;
import dev.drover.gateway.pullrequests.PullRequestTable.RecordKey;
import dev.drover.gateway.pullrequests.PullRequestTable.Stored;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.kafka.CompactedLog;
import dev.drover.platform.settings.SettingsLog;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps a {@link PullRequestTable} in step with its compacted topic, and changes it. */
final class PullRequestTopic implements AutoCloseable {
  /** A record under this tells every gateway to poll a repository soon. It is deleted at once. */
  private static final String HASTEN = "hasten:";

  private static final int MAX_TRIES = 10;

  private final OnDemandTopic<Runnable> topic;
  private final PullRequestTable table = new PullRequestTable();
  private final List<Consumer<String>> hastened = new ArrayList<>();

  PullRequestTopic(
      Context context, CompactedLog.Opener opener, SettingsLog settings, Faults faults) {
    topic =
        new OnDemandTopic<>(
            "pull-requests",
            context,
            opener,
            settings,
            faults,
            this::parse,
            updates ->
                updates.forEach(update -> faults.isolate(PullRequestTopic.class, null, update)));
  }

  PullRequestTable table() {
    return table;
  }

  void tick() {
    topic.tick();
  }

  boolean isOpening() {
    return topic.isOpening();
  }

  Future<Void> catchUp() {
    return topic.catchUp();
  }

  /** Says whether this gateway is the first that is about to open the pull request. */
  Future<Boolean> claim(TrackedPullRequest.Id id) {
    return table.current(id).isPresent() ? Future.succeededFuture(false) : write(id, 0, null);
  }

  /** For a pull request that could not be opened. */
  Future<Void> dropClaim(TrackedPullRequest.Id id) {
    return topic.write(
        Map.of(),
        table
            .current(id)
            .map(Current::key)
            .filter(key -> key.version() == 0)
            .map(RecordKey::toString)
            .stream()
            .toList());
  }

  /** Says whether {@code next} has taken the place of {@code seen}, and no other change has. */
  Future<Boolean> replace(TrackedPullRequest seen, TrackedPullRequest next) {
    return table
        .current(seen.id())
        .filter(current -> seen.equals(current.value()))
        .map(current -> write(seen.id(), current.key().version() + 1, next))
        .orElseGet(() -> Future.succeededFuture(false));
  }

  /** Applies a change, which must bear repeating, until no other gateway's has come between. */
  Future<TrackedPullRequest> update(
      TrackedPullRequest.Id id, Function<Optional<TrackedPullRequest>, TrackedPullRequest> change) {
    return update(id, change, MAX_TRIES);
  }

  Future<Void> erase(SessionId session) {
    // The record that counts goes last, so that no reader ever takes another for it.
    return topic.write(
        Map.of(),
        table.idsOf(session).stream()
            .flatMap(
                id ->
                    Stream.concat(
                        table.leftovers(id).stream(), table.current(id).map(Current::key).stream()))
            .map(RecordKey::toString)
            .toList());
  }

  Future<Void> hasten(String repository) {
    String key = HASTEN + repository;
    return topic.write(Map.of(key, new Stored(PullRequestTable.FORMAT, null)), List.of(key));
  }

  /** The listener hears each repository that any gateway hastens. */
  void onHasten(Consumer<String> listener) {
    hastened.add(listener);
  }

  @Override
  public void close() {
    topic.close();
  }

  private Future<TrackedPullRequest> update(
      TrackedPullRequest.Id id,
      Function<Optional<TrackedPullRequest>, TrackedPullRequest> change,
      int tries) {
    TrackedPullRequest next = change.apply(table.find(id));
    if (table.find(id).equals(Optional.of(next))) {
      return Future.succeededFuture(next);
    }
    if (tries == 0) {
      return Future.failedFuture(
          ErrorCode.INTERRUPTED.exception(
              "Others keep changing the pull request's record. Try again."));
    }
    return write(id, table.current(id).map(current -> current.key().version()).orElse(0L) + 1, next)
        .compose(won -> won ? Future.succeededFuture(next) : update(id, change, tries - 1));
  }

  private Future<Boolean> write(
      TrackedPullRequest.Id id, long version, @Nullable TrackedPullRequest value) {
    RecordKey key = new RecordKey(id, version, Ids.random());
    return topic
        .write(
            Map.of(key.toString(), new Stored(PullRequestTable.FORMAT, value)),
            table.leftovers(id).stream().map(RecordKey::toString).toList())
        .map(read -> table.current(id).filter(current -> current.key().equals(key)).isPresent());
  }

  /** Runs off the event loop, and gives what is to be done on it. */
  private Runnable parse(String text, byte @Nullable [] value) {
    if (text.startsWith(HASTEN) && value != null) {
      return () -> hastened.forEach(listener -> listener.accept(text.substring(HASTEN.length())));
    }
    RecordKey key = RecordKey.parse(text).orElse(null);
    if (key == null) {
      return () -> {};
    }
    if (value == null) {
      return () -> table.remove(key);
    }
    TrackedPullRequest parsed = PullRequestTable.parse(key, value);
    return () -> table.put(key, parsed);
  }
}
