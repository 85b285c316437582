package dev.drover.gateway.users;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.store.StoreReader;
import dev.drover.model.api.TokenView;
import dev.drover.model.api.UserRole;
import dev.drover.model.api.UserView;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredIdentity;
import dev.drover.platform.settings.StoredProfile;
import dev.drover.platform.settings.StoredRemoval;
import dev.drover.platform.settings.StoredSettings;
import dev.drover.platform.settings.StoredToken;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists everyone who has a token, an identity, a profile, a personal secret or a session. */
public final class UserDirectory {
  private final Context context;
  private final SettingsLog settings;
  private final SessionLog sessions;
  private final InstantSource clock;

  public UserDirectory(
      Context context, SettingsLog settings, SessionLog sessions, InstantSource clock) {
    this.context = context;
    this.settings = settings;
    this.sessions = sessions;
    this.clock = clock;
  }

  /** By name. */
  Future<List<UserView>> list() {
    return sessions
        .catchUp()
        .compose(current -> sessions.query(StoreReader::openSessionsByOwner))
        .compose(
            open ->
                Future.fromCompletionStage(settings.catchUp(), context)
                    .map(stored -> viewsOf(stored, open)));
  }

  /** The highest role that the user could sign in with now. */
  public Optional<UserRole> roleOf(String user) {
    StoredSettings stored = settings.current();
    return Optional.ofNullable(
        roleOf(
            user, goodTokens(stored).filter(token -> token.user().equals(user)).toList(), stored));
  }

  /** Those that have neither expired nor been revoked. */
  Stream<TokenView> goodTokens(StoredSettings stored) {
    Instant now = clock.instant();
    return stored
        .all(StoredToken.class)
        .map(StoredToken::token)
        .filter(token -> token.expiresAt().isAfter(now) && stored.token(token.id()).isPresent());
  }

  private List<UserView> viewsOf(StoredSettings stored, Map<String, Integer> openSessions) {
    Map<String, List<TokenView>> tokens =
        goodTokens(stored).collect(Collectors.groupingBy(TokenView::user));
    Map<String, Integer> credentials =
        stored.secrets().stream()
            .flatMap(secret -> Stream.ofNullable(secret.name().owner()))
            .collect(Collectors.toMap(owner -> owner, owner -> 1, Integer::sum));
    Set<String> users = new TreeSet<>(openSessions.keySet());
    users.addAll(credentials.keySet());
    stored.all(StoredToken.class).forEach(token -> users.add(token.token().user()));
    stored.all(StoredIdentity.class).forEach(identity -> users.add(identity.user()));
    stored.all(StoredProfile.class).forEach(profile -> users.add(profile.user()));
    stored.all(StoredRemoval.class).forEach(removal -> users.add(removal.user()));
    return users.stream()
        .map(
            user -> {
              List<TokenView> own = tokens.getOrDefault(user, List.of());
              UserRole role = roleOf(user, own, stored);
              return new UserView(
                  user,
                  role,
                  Profiles.nameOf(user, stored),
                  Profiles.emailOf(user, stored),
                  Profiles.teamsOf(user, stored),
                  openSessions.getOrDefault(user, 0),
                  own.size(),
                  credentials.getOrDefault(user, 0),
                  role == null ? stored.removal(user).map(StoredRemoval::at).orElse(null) : null);
            })
        .toList();
  }

  private static @Nullable UserRole roleOf(
      String user, List<TokenView> tokens, StoredSettings stored) {
    return user.equals(Caller.ROOT.name())
        ? UserRole.ADMIN
        : Stream.concat(
                tokens.stream().map(TokenView::role),
                stored.identity(user).map(StoredIdentity::role).stream())
            .max(Comparator.naturalOrder())
            .orElse(null);
  }
}
