package dev.drover.gateway.users;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.sessions.SessionCommands;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.Receipt;
import dev.drover.model.api.UserRemoval;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredRemoval;
import dev.drover.platform.settings.StoredSettings;
import dev.drover.platform.settings.StoredToken;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Removes a user who has left. Each step can be repeated, so a repeat finishes what a crash cut.
 */
public final class Removals {
  private static final int STOPS_AT_ONCE = 50;

  /** An agent may dispatch a child, or a request may arrive, while sessions are being stopped. */
  private static final int MAX_ROUNDS = 5;

  private final Context context;
  private final SettingsLog settings;
  private final SessionLog sessions;
  private final SessionCommands commands;
  private final UserDirectory directory;
  private final InstantSource clock;

  public Removals(
      Context context,
      SettingsLog settings,
      SessionLog sessions,
      SessionCommands commands,
      UserDirectory directory,
      InstantSource clock) {
    this.context = context;
    this.settings = settings;
    this.sessions = sessions;
    this.commands = commands;
    this.directory = directory;
    this.clock = clock;
  }

  /** Whether the user was removed after what they showed was issued. */
  public static boolean voids(StoredSettings stored, Caller caller) {
    Instant issuedAt = requireNonNullElse(caller.issuedAt(), Instant.EPOCH);
    return stored
        .removal(caller.name())
        .filter(removal -> !issuedAt.isAfter(removal.at()))
        .isPresent();
  }

  Future<UserRemoval> remove(String user, Call call) {
    if (user.equals(Caller.ROOT.name())) {
      throw Problem.invalid(
          "The user 'admin' is the server's own token, and cannot be removed. Give the server a new DROVER_TOKEN instead.");
    }
    return directory
        .list()
        .compose(
            known -> {
              if (known.stream().noneMatch(view -> view.user().equals(user))) {
                throw ErrorCode.USER_NOT_FOUND.exception(
                    "There is no user '%s'. Letter case counts in a name."
                        .formatted(Text.oneLine(user, 128)));
              }
              return write(List.of(removalOf(user)), List.of());
            })
        // Sessions stop first, or they would run on with the cluster's keys, and outside their
        // team.
        .compose(shutOut -> stopSessions(user, call, new LinkedHashSet<>(), MAX_ROUNDS))
        .compose(stopped -> erase(user, stopped));
  }

  private Future<UserRemoval> erase(String user, Set<SessionId> stopped) {
    return Future.fromCompletionStage(settings.catchUp(), context)
        .compose(
            before ->
                write(List.of(), keysOf(user, before)).map(after -> report(user, before, stopped)));
  }

  /** The provider's clock, or another gateway's, may be ahead of this one. */
  private StoredRemoval removalOf(String user) {
    StoredSettings stored = settings.current();
    List<Instant> times = new ArrayList<>(List.of(clock.instant()));
    stored.identity(user).ifPresent(identity -> times.add(identity.issuedAt()));
    stored.removal(user).ifPresent(earlier -> times.add(earlier.at()));
    return new StoredRemoval(Setting.FORMAT, user, Collections.max(times));
  }

  private static List<String> keysOf(String user, StoredSettings stored) {
    List<String> keys = new ArrayList<>(stored.keysOfSecrets(name -> user.equals(name.owner())));
    stored
        .all(StoredToken.class)
        .filter(token -> token.token().user().equals(user))
        .forEach(token -> keys.add(token.key()));
    stored.identity(user).ifPresent(identity -> keys.add(identity.key()));
    stored.profile(user).ifPresent(profile -> keys.add(profile.key()));
    return keys;
  }

  private Future<Set<SessionId>> stopSessions(
      String user, Call call, Set<SessionId> stopped, int rounds) {
    return sessions
        .catchUp()
        .compose(current -> sessions.query(store -> store.openSessionIdsOf(user)))
        .compose(
            open -> {
              List<SessionId> left = open.stream().filter(id -> !stopped.contains(id)).toList();
              if (left.isEmpty()) {
                return Future.succeededFuture(stopped);
              }
              if (rounds == 0) {
                throw ErrorCode.CONFLICT.exception(
                    "The user is shut out, but sessions of theirs are still being made. Repeat the request.");
              }
              stopped.addAll(left);
              return stopAll(left, call)
                  .compose(done -> stopSessions(user, call, stopped, rounds - 1));
            });
  }

  private Future<?> stopAll(List<SessionId> ids, Call call) {
    Future<?> done = Future.succeededFuture();
    for (int start = 0; start < ids.size(); start += STOPS_AT_ONCE) {
      List<SessionId> batch = ids.subList(start, Math.min(ids.size(), start + STOPS_AT_ONCE));
      done =
          done.compose(earlier -> Future.join(batch.stream().map(id -> stop(id, call)).toList()));
    }
    return done;
  }

  private Future<Receipt> stop(SessionId id, Call call) {
    return commands
        .stop(id, "Its owner was removed.", call)
        .recover(
            failure ->
                ErrorCode.SESSION_NOT_FOUND.matches(failure)
                    ? Future.succeededFuture()
                    : Future.failedFuture(failure));
  }

  private UserRemoval report(String user, StoredSettings before, Set<SessionId> stopped) {
    return new UserRemoval(
        user,
        (int) directory.goodTokens(before).filter(token -> token.user().equals(user)).count(),
        (int)
            before.secrets().stream().filter(secret -> user.equals(secret.name().owner())).count(),
        List.copyOf(stopped),
        directory.goodTokens(settings.current()).filter(token -> token.by().equals(user)).toList());
  }

  private Future<StoredSettings> write(List<StoredRemoval> written, List<String> deleted) {
    return Future.fromCompletionStage(settings.write(written, deleted), context);
  }
}
