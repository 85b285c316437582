package dev.drover.platform.settings;

import static java.util.Objects.requireNonNullElse;

import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.CompactedLog;
import dev.drover.platform.kafka.CompactedTopic;
import dev.drover.platform.kafka.Sender;
import dev.drover.platform.kafka.TopicReader;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Follows the settings topic, and writes to it. Safe on any thread. */
public final class SettingsLog implements AutoCloseable {
  private static final Map<String, Class<? extends Setting>> KINDS =
      Map.ofEntries(
          Map.entry(StoredAgent.KIND, StoredAgent.class),
          Map.entry(StoredProject.KIND, StoredProject.class),
          Map.entry(StoredSecret.KIND, StoredSecret.class),
          Map.entry(StoredSecret.HELD_KIND, StoredSecret.class),
          Map.entry(StoredSecret.SCOPED_KIND, StoredSecret.class),
          Map.entry(StoredSecret.APP_KIND, StoredSecret.class),
          Map.entry(StoredInstall.KIND, StoredInstall.class),
          Map.entry(StoredRefresh.KIND, StoredRefresh.class),
          Map.entry(StoredPolicy.KIND, StoredPolicy.class),
          Map.entry(StoredClaim.KIND, StoredClaim.class),
          Map.entry(StoredToken.KIND, StoredToken.class),
          Map.entry(StoredWebhook.KIND, StoredWebhook.class),
          Map.entry(StoredTeam.KIND, StoredTeam.class),
          Map.entry(StoredIdentity.KIND, StoredIdentity.class),
          Map.entry(StoredRemoval.KIND, StoredRemoval.class),
          Map.entry(StoredProfile.KIND, StoredProfile.class),
          Map.entry(StoredTrigger.KIND, StoredTrigger.class),
          Map.entry(StoredTopic.KIND, StoredTopic.class));

  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
  private final CompactedLog topic;
  private volatile StoredSettings current = StoredSettings.EMPTY;

  /** Blocks until it has read all that the topic holds. */
  public SettingsLog(Cluster cluster, Sender sender, Consumer<Throwable> onFatal) {
    this(
        handler ->
            new CompactedTopic(cluster, sender, cluster.topics().settings(), handler, onFatal));
  }

  public SettingsLog(CompactedLog.Opener topic) {
    this.topic = topic.open(this::apply);
  }

  public StoredSettings current() {
    return current;
  }

  /** The listener runs on the reader's thread. */
  public void onChange(Runnable listener) {
    listeners.add(listener);
  }

  /** Completes with all that any service has stored so far. */
  public CompletableFuture<StoredSettings> catchUp() {
    return topic.catchUp().thenApply(position -> current);
  }

  /** Stores records, then deletes keys, and completes once that is read back. */
  public CompletableFuture<StoredSettings> write(
      List<? extends Setting> written, Collection<String> deleted) {
    Map<String, Setting> byKey = new LinkedHashMap<>();
    written.forEach(setting -> byKey.put(setting.key(), setting));
    return topic.write(byKey, deleted).thenApply(position -> current);
  }

  /** Stores a version of a secret, and deletes the older ones. */
  public CompletableFuture<StoredSettings> write(StoredSecret secret) {
    return write(List.of(secret), current.keysOutdatedBy(secret));
  }

  @Override
  public void close() {
    topic.close();
  }

  private void apply(Iterable<ConsumerRecord<String, byte[]>> records, long position) {
    Map<String, @Nullable Setting> writes = new LinkedHashMap<>();
    for (ConsumerRecord<String, byte[]> record : records) {
      String key = requireNonNullElse(record.key(), "");
      Class<? extends Setting> kind = KINDS.get(key.substring(0, key.indexOf('/') + 1));
      if (kind != null) {
        writes.remove(key);
        writes.put(
            key,
            TopicReader.parse(record, kind)
                .filter(setting -> setting.v() <= Setting.FORMAT)
                .orElse(null));
      }
    }
    current = current.with(writes, position);
    listeners.forEach(Runnable::run);
  }
}
