package dev.drover.gateway.automations;

import static java.util.Objects.requireNonNullElseGet;

import dev.drover.gateway.api.Problem;
import dev.drover.model.Ids;
import dev.drover.model.api.NewAutomation;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredTrigger;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The triggers' secrets. They are settings, so that a rotation of the keyset finds them. */
final class TriggerSecrets {
  private static final int MIN_CHARS = 16;
  private static final int MAX_CHARS = 256;

  private final Context context;
  private final SettingsLog settings;
  private final Keyring keys;

  TriggerSecrets(Context context, SettingsLog settings, Keyring keys) {
    this.context = context;
    this.settings = settings;
    this.keys = keys;
  }

  static void check(NewAutomation request) {
    String secret = request.secret();
    if (request.automation().trigger() == null && (secret != null || request.renewSecret())) {
      throw Problem.invalid("Only a trigger has a secret.");
    }
    if (secret != null && request.renewSecret()) {
      throw Problem.invalid("Give 'secret' or 'renewSecret', and not both.");
    }
    if (secret != null && !secret.matches("\\p{Graph}{%d,%d}".formatted(MIN_CHARS, MAX_CHARS))) {
      throw Problem.invalid(
          "'secret' has %d to %d ASCII characters, and no space.".formatted(MIN_CHARS, MAX_CHARS));
    }
  }

  /** The secret at the end of the settings, as another gateway may just have replaced it. */
  Future<Optional<String>> latest(StoredAutomation automation) {
    return Future.fromCompletionStage(settings.catchUp(), context)
        .map(stored -> stored.trigger(automation.stamp()).map(found -> found.open(keys)));
  }

  /** Gives the secret that the trigger has from now on. */
  Future<String> save(StoredAutomation automation, NewAutomation request) {
    Future<Optional<String>> kept =
        request.secret() != null || request.renewSecret()
            ? Future.succeededFuture(Optional.empty())
            : latest(automation);
    return kept.compose(
        found -> {
          if (found.isPresent()) {
            return Future.succeededFuture(found.get());
          }
          String secret =
              requireNonNullElseGet(request.secret(), () -> Ids.random() + Ids.random());
          return write(List.of(StoredTrigger.of(automation.stamp(), secret, keys)), List.of())
              .map(secret);
        });
  }

  Future<?> remove(StoredAutomation automation) {
    return keyIdOf(automation) == null
        ? Future.succeededFuture()
        : write(List.of(), List.of(StoredTrigger.keyOf(automation.stamp())));
  }

  @Nullable String keyIdOf(StoredAutomation automation) {
    return settings
        .current()
        .trigger(automation.stamp())
        .map(found -> found.secret().keyId())
        .orElse(null);
  }

  private Future<?> write(List<StoredTrigger> written, List<String> deleted) {
    return Future.fromCompletionStage(settings.write(written, deleted), context);
  }
}
