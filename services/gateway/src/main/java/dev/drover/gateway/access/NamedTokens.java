package dev.drover.gateway.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.users.Removals;
import dev.drover.model.Durations;
import dev.drover.model.Ids;
import dev.drover.model.api.NewToken;
import dev.drover.model.api.TokenView;
import dev.drover.model.api.UserRole;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredSettings;
import dev.drover.platform.settings.StoredToken;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes, lists, checks and revokes the tokens that are kept in the settings topic. */
final class NamedTokens {
  private static final Pattern FORM = Pattern.compile("drv_([0-9a-f]{24})_[0-9a-f]{64}");
  private static final Duration USUAL_LIFE = Duration.ofDays(90);
  private static final Duration LONGEST_LIFE = Duration.ofDays(3650);
  private static final int MAX_PER_USER = 200;
  private static final int MAX_IN_ALL = 20_000;
  private static final int MAX_PARENTS = 5;

  private final Context context;
  private final SettingsLog log;
  private final Signer signer;
  private final InstantSource clock;
  private Future<StoredSettings> reading = Future.succeededFuture(StoredSettings.EMPTY);
  private @Nullable Future<StoredSettings> readingNext;

  NamedTokens(Context context, SettingsLog log, Signer signer, InstantSource clock) {
    this.clock = clock;
    this.context = context;
    this.log = log;
    this.signer = signer;
  }

  static boolean isOne(String text) {
    return FORM.matcher(text).matches();
  }

  Future<Caller> identify(String text) {
    String id = FORM.matcher(text).replaceFirst("$1");
    Future<StoredSettings> known = exists(id) ? Future.succeededFuture(log.current()) : latest();
    return known.map(
        stored ->
            stored
                .token(id)
                .filter(found -> Signer.areEqual(found.hash(), hashOf(text, found.browser())))
                .map(StoredToken::token)
                .map(
                    token ->
                        new Caller(token.user(), token.role(), id, token.expiresAt())
                            .issued(token.createdAt()))
                .orElseThrow(
                    () ->
                        ErrorCode.UNAUTHORIZED.exception(
                            "The token is wrong, has expired or has been revoked. Get a new one.")));
  }

  boolean exists(String id) {
    return log.current().token(id).isPresent();
  }

  /**
   * Only an admin's token outlasts the one that made it, so that revoking a user's leaves them
   * nothing.
   */
  Future<TokenView> create(NewToken asked, Call call) {
    Caller caller = call.caller();
    String user = requireNonNullElse(asked.user(), caller.isAdmin() ? asked.name() : caller.name());
    UserRole role =
        requireNonNullElse(asked.role(), Collections.min(List.of(UserRole.MEMBER, caller.role())));
    Duration life = requireNonNullElse(asked.expiresIn(), USUAL_LIFE);
    if (!asked.name().matches("(?!\\s)\\P{Cc}{1,128}")) {
      throw Problem.invalid("A token's name is one line of 1 to 128 characters.");
    }
    Caller.checkName(user);
    if (!caller.isAdmin() && (!user.equals(caller.name()) || !caller.role().includes(role))) {
      throw Problem.forbidden("Only an admin makes tokens for other users, or for a higher role.");
    }
    if (user.equals(Caller.ROOT.name()) && role != UserRole.ADMIN) {
      throw Problem.invalid(
          "The user 'admin' owns what the server's own token has made, so its role is admin. Name another user.");
    }
    if (life.compareTo(LONGEST_LIFE) > 0) {
      throw Problem.invalid("'expiresIn' is at most " + Durations.format(LONGEST_LIFE) + ".");
    }
    String salt = Ids.digest(asked.name(), user, role.name(), life.toString());
    return store(
        viewOf(call.derivedId(), asked.name(), user, role, caller, life, !caller.isAdmin()),
        caller,
        !caller.isAdmin(),
        false,
        salt,
        requireNonNullElse(call.key(), Ids.random()));
  }

  /** It ends with whatever the caller showed, and with the admin token. */
  Future<TokenView> createForSignIn(Caller caller, String name, Duration life) {
    return store(
        viewOf(Ids.random(), name, caller.name(), caller.role(), caller, life, true),
        caller,
        true,
        true,
        "",
        Ids.random());
  }

  /** An admin gets everyone's. */
  Future<List<TokenView>> list(Caller caller) {
    return latest()
        .map(
            stored ->
                good(stored)
                    .map(StoredToken::token)
                    .filter(token -> caller.isAdmin() || token.user().equals(caller.name()))
                    .toList());
  }

  Future<TokenView> revoke(String id, Caller caller) {
    return latest()
        .compose(
            stored -> {
              TokenView token =
                  stored
                      .token(id)
                      .map(StoredToken::token)
                      .filter(found -> caller.isAdmin() || found.user().equals(caller.name()))
                      .orElseThrow(
                          () ->
                              ErrorCode.TOKEN_NOT_FOUND.exception(
                                  "There is no token with that id. List them with 'drover tokens', or revoke all of a user's with --user."));
              if (!caller.role().includes(token.role())) {
                throw Problem.forbidden(
                    "That token has a higher role than the one that you showed.");
              }
              return write(List.of(), List.of(StoredToken.keyOf(id))).map(token);
            });
  }

  /**
   * The secret comes of the idempotency key, which is not stored: only a repeat of the request gets
   * it again.
   */
  private Future<TokenView> store(
      TokenView token, Caller maker, boolean bound, boolean browser, String asked, String key) {
    return latest()
        .compose(
            stored -> {
              StoredToken earlier = stored.token(token.id()).orElse(null);
              if (earlier != null && !earlier.salt().startsWith(asked)) {
                throw ErrorCode.KEY_REUSED.exception(
                    "This idempotency key was used for another request. Use a new key.");
              }
              String salt = earlier == null ? asked + Ids.random() : earlier.salt();
              String text = "drv_" + token.id() + "_" + signer.sign("token", token.id(), salt, key);
              if (earlier != null) {
                return Future.succeededFuture(revealed(earlier.token(), text));
              }
              checkRoom(stored, token.user());
              StoredToken record =
                  new StoredToken(
                      Setting.FORMAT,
                      token,
                      hashOf(text, browser),
                      salt,
                      browser,
                      bound ? ancestorsThrough(maker, stored) : List.of());
              List<String> ended =
                  stored
                      .all(StoredToken.class)
                      .filter(old -> !isGood(old, stored))
                      .map(StoredToken::key)
                      .filter(old -> !old.equals(record.key()))
                      .limit(100)
                      .toList();
              return write(List.of(record), ended)
                  .compose(after -> withdrawIfRemoved(record, maker, after))
                  .map(revealed(token, text));
            });
  }

  /** A removal deletes the tokens that were stored before it, and this those that come after. */
  private Future<Void> withdrawIfRemoved(StoredToken made, Caller maker, StoredSettings stored) {
    return Removals.voids(stored, maker)
        ? write(List.of(), List.of(made.key()))
            .compose(deleted -> Future.failedFuture(Credentials.removed()))
        : Future.succeededFuture();
  }

  private TokenView viewOf(
      String id,
      String name,
      String user,
      UserRole role,
      Caller maker,
      Duration life,
      boolean bound) {
    Instant now = clock.instant();
    Instant end = now.plus(life);
    return new TokenView(
        id,
        name,
        user,
        role,
        maker.name(),
        now,
        bound && maker.expiresAt() != null && maker.expiresAt().isBefore(end)
            ? maker.expiresAt()
            : end,
        null);
  }

  private static TokenView revealed(TokenView token, String text) {
    return new TokenView(
        token.id(),
        token.name(),
        token.user(),
        token.role(),
        token.by(),
        token.createdAt(),
        token.expiresAt(),
        text);
  }

  /** The maker's token, and those that it ends with. */
  private static List<String> ancestorsThrough(Caller maker, StoredSettings stored) {
    String id = maker.token();
    if (id == null) {
      return List.of();
    }
    List<String> above = stored.token(id).orElseThrow(Credentials::revoked).parents();
    if (above.size() >= MAX_PARENTS) {
      throw Problem.forbidden(
          "Your token is too far down a line of tokens to make another. Use one that an admin made.");
    }
    return Stream.concat(above.stream(), Stream.of(id)).toList();
  }

  private void checkRoom(StoredSettings stored, String user) {
    if (good(stored).count() >= MAX_IN_ALL
        || good(stored).filter(other -> other.token().user().equals(user)).count()
            >= MAX_PER_USER) {
      throw ErrorCode.CONFLICT.exception(
          "A user has at most %d tokens and signed-in browsers, and a cluster %d. Revoke some: drover tokens"
              .formatted(MAX_PER_USER, MAX_IN_ALL));
    }
  }

  private Stream<StoredToken> good(StoredSettings stored) {
    return stored.all(StoredToken.class).filter(token -> isGood(token, stored));
  }

  private boolean isGood(StoredToken token, StoredSettings stored) {
    return token.token().expiresAt().isAfter(clock.instant())
        && stored.token(token.token().id()).isPresent();
  }

  private String hashOf(String text, boolean browser) {
    return browser
        ? signer.sign("browser", text)
        : HexFormat.of().formatHex(Ids.sha256().digest(text.getBytes(UTF_8)));
  }

  private Future<StoredSettings> write(List<StoredToken> written, List<String> deleted) {
    return Future.fromCompletionStage(log.write(written, deleted), context);
  }

  /**
   * Anyone can cause this with a made-up token, so all who wait share the next question to Kafka.
   */
  private Future<StoredSettings> latest() {
    if (reading.isComplete()) {
      reading = Future.fromCompletionStage(log.catchUp(), context);
      return reading;
    }
    if (readingNext == null) {
      readingNext =
          reading.transform(
              done -> {
                readingNext = null;
                return latest();
              });
    }
    return readingNext;
  }
}
