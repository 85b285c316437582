package dev.drover.gateway.users;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.model.api.Identity;
import dev.drover.model.api.ProfileChange;
import dev.drover.model.api.Team;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredIdentity;
import dev.drover.platform.settings.StoredProfile;
import dev.drover.platform.settings.StoredSettings;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tells callers who they are, and keeps the name and the address that they choose for commits. */
public final class Profiles {
  private final Context context;
  private final SettingsLog log;

  public Profiles(Context context, SettingsLog log) {
    this.context = context;
    this.log = log;
  }

  /** It does not ask Kafka, so it answers in an outage too. */
  Identity identityOf(Caller caller) {
    // A session's token learns nothing of its owner but the name.
    StoredSettings stored = caller.agent() == null ? log.current() : StoredSettings.EMPTY;
    String user = caller.name();
    return new Identity(
        user,
        caller.role(),
        caller.token(),
        caller.expiresAt(),
        nameOf(user, stored),
        emailOf(user, stored),
        stored.identity(user).map(StoredIdentity::groups).orElse(List.of()),
        teamsOf(user, stored));
  }

  Future<Identity> change(ProfileChange change, Call call) {
    String user = call.user();
    return Future.fromCompletionStage(log.catchUp(), context)
        .compose(
            stored -> {
              StoredProfile old =
                  stored.profile(user).orElse(new StoredProfile(Setting.FORMAT, user, null, null));
              StoredProfile next =
                  new StoredProfile(
                      Setting.FORMAT,
                      user,
                      changed(old.gitName(), change.gitName(), CommitText::checkName),
                      changed(old.gitEmail(), change.gitEmail(), CommitText::checkEmail));
              return next.equals(old) ? Future.succeededFuture(stored) : write(next);
            })
        .map(stored -> identityOf(call.caller()));
  }

  static @Nullable String nameOf(String user, StoredSettings stored) {
    return stored
        .profile(user)
        .map(StoredProfile::gitName)
        .or(() -> stored.identity(user).map(StoredIdentity::name))
        .orElse(null);
  }

  static @Nullable String emailOf(String user, StoredSettings stored) {
    return stored
        .profile(user)
        .map(StoredProfile::gitEmail)
        .or(() -> stored.identity(user).map(StoredIdentity::email))
        .orElse(null);
  }

  static List<String> teamsOf(String user, StoredSettings stored) {
    return stored.teams().of(user).stream().map(Team::id).toList();
  }

  private Future<StoredSettings> write(StoredProfile profile) {
    boolean isEmpty = profile.gitName() == null && profile.gitEmail() == null;
    return Future.fromCompletionStage(
        isEmpty
            ? log.write(List.of(), List.of(profile.key()))
            : log.write(List.of(profile), List.of()),
        context);
  }

  private static @Nullable String changed(
      @Nullable String old, @Nullable String given, Consumer<String> check) {
    if (given == null) {
      return old;
    }
    if (given.isBlank()) {
      return null;
    }
    check.accept(given.strip());
    return given.strip();
  }
}
