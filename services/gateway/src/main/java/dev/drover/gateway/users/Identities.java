package dev.drover.gateway.users;

import dev.drover.gateway.loop.Bulkhead;
import dev.drover.model.api.Team;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredIdentity;
import dev.drover.platform.settings.StoredSettings;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BinaryOperator;

/** Keeps what the identity provider says of each user, on which teams and commits depend. */
public final class Identities {
  static final int MAX_USERS = 10_000;

  private final Context context;
  private final SettingsLog log;
  private final Bulkhead waiting =
      new Bulkhead(1000, 200, "requests are waiting for an identity to be stored");

  /** One at a time for each user, so that many requests with a new token cost one record. */
  private final Map<String, Future<Void>> writes = new HashMap<>();

  /** The latest token that listed each user's groups. One that changed nothing is not stored. */
  private final Map<String, Instant> groupsSeenAt = new HashMap<>();

  public Identities(Context context, SettingsLog log) {
    this.context = context;
    this.log = log;
  }

  /** Completes once the settings have all that is new in the statement. */
  public Future<Void> record(ProviderStatement statement) {
    ProviderStatement said = withoutOutdatedGroups(statement);
    if (changeBy(said, log.current()).isEmpty()) {
      return Future.succeededFuture();
    }
    String user = said.caller().name();
    return waiting.run(
        user,
        () -> {
          Future<Void> write =
              writes.getOrDefault(user, Future.succeededFuture()).transform(earlier -> store(said));
          writes.put(user, write);
          return write.andThen(done -> writes.remove(user, write));
        });
  }

  /** Whether a team names a group, so that not knowing someone's groups could free them of it. */
  public boolean teamsUseGroups() {
    return log.current().teams().all().stream()
        .flatMap(team -> team.members().stream())
        .anyMatch(member -> member.startsWith(Team.GROUP_PREFIX));
  }

  private ProviderStatement withoutOutdatedGroups(ProviderStatement said) {
    String user = said.caller().name();
    if (said.groups() == null
        || log.current().identity(user).filter(known -> known.groupsAt() != null).isEmpty()) {
      return said;
    }
    if (groupsSeenAt.size() > MAX_USERS) {
      groupsSeenAt.keySet().removeIf(other -> log.current().identity(other).isEmpty());
    }
    Instant latest =
        groupsSeenAt.merge(
            user, said.issuedAt(), BinaryOperator.maxBy(Comparator.<Instant>naturalOrder()));
    return said.issuedAt().isBefore(latest) ? said.withoutGroups() : said;
  }

  /** Another gateway may know of a later token, so it compares with the end of the topic. */
  private Future<Void> store(ProviderStatement said) {
    return Future.fromCompletionStage(log.catchUp(), context)
        .compose(
            stored ->
                changeBy(said, stored)
                    .map(
                        changed ->
                            Future.fromCompletionStage(
                                    log.write(List.of(changed), roomFor(changed, stored)), context)
                                .<Void>mapEmpty())
                    .orElseGet(Future::succeededFuture));
  }

  private static Optional<StoredIdentity> changeBy(ProviderStatement said, StoredSettings stored) {
    if (Removals.voids(stored, said.caller())) {
      return Optional.empty();
    }
    StoredIdentity known = stored.identity(said.caller().name()).orElse(null);
    return Optional.of(said.addedTo(known)).filter(next -> known == null || !saySame(known, next));
  }

  private static boolean saySame(StoredIdentity one, StoredIdentity other) {
    return one.role() == other.role()
        && Objects.equals(one.name(), other.name())
        && Objects.equals(one.email(), other.email())
        && one.groups().equals(other.groups());
  }

  /**
   * The key to delete if there are too many: that of the oldest identity on which no team can
   * depend.
   */
  private static List<String> roomFor(StoredIdentity added, StoredSettings stored) {
    if (stored.holds(added) || stored.all(StoredIdentity.class).count() < MAX_USERS) {
      return List.of();
    }
    return stored
        .all(StoredIdentity.class)
        .filter(old -> old.groups().isEmpty())
        .findFirst()
        .map(old -> List.of(old.key()))
        .orElseThrow(
            () ->
                ErrorCode.CONFLICT.exception(
                    "The cluster knows %d users of the identity provider, which is the most. Ask an admin to remove some who have left."
                        .formatted(MAX_USERS)));
  }
}
