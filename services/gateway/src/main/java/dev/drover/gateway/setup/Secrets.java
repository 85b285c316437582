package dev.drover.gateway.setup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.api.Status;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.fleet.WorkerViews;
import dev.drover.model.api.NewSecret;
import dev.drover.model.api.Rotation;
import dev.drover.model.api.SecretView;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.StoredSecret;
import dev.drover.platform.settings.StoredWebhook;
import io.vertx.core.Future;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Sets, lists and removes secrets. A value is encrypted before it leaves the gateway, and is never
 * given back.
 */
final class Secrets {
  private static final int MAX_SECRETS = 2000;
  private static final String MASK = "********";

  /** Redacting a model's name or an endpoint would garble transcripts, and protect nothing. */
  private static final Pattern PLAIN_NAME = Pattern.compile(".*(BASE_URL|API_BASE|MODEL)");

  private static final Pattern HEADER_VALUE = Pattern.compile("[!-~]([ -~]{0,8190}[!-~])?");

  private final SettingsStore store;
  private final FleetDirectory directory;
  private final Keyring keys;

  Secrets(SettingsStore store, FleetDirectory directory, Keyring keys) {
    this.store = store;
    this.directory = directory;
    this.keys = keys;
  }

  Future<List<SecretView>> list(SetupOperations.SecretQuery owner) {
    return store
        .latest()
        .map(
            stored ->
                stored.secrets().stream()
                    .filter(
                        secret ->
                            (owner.agent() == null || owner.agent().equals(secret.name().agent()))
                                && (owner.project() == null
                                    || owner.project().equals(secret.name().project())))
                    .map(this::view)
                    .sorted(Comparator.comparing(SecretView::name))
                    .toList());
  }

  Future<SecretView> set(NewSecret asked) {
    check(asked);
    StoredSecret.Name name =
        new StoredSecret.Name(
            asked.agent() == null ? null : directory.known(asked.agent()).id(),
            asked.project(),
            false,
            asked.name());
    List<String> given = HostLists.ofSecret(asked.hosts());
    if (!given.isEmpty()) {
      directory.admitHosts();
    }
    return store
        .latest()
        .compose(
            stored -> {
              Optional.ofNullable(asked.project()).ifPresent(stored::project);
              if (stored.secret(name).isEmpty() && stored.secrets().size() >= MAX_SECRETS) {
                throw ErrorCode.CONFLICT.exception(
                    "There are already " + MAX_SECRETS + " secrets. Remove one first.");
              }
              List<String> hosts =
                  given.isEmpty() && !asked.clearHosts()
                      ? stored.secret(name).map(StoredSecret::hosts).orElse(List.of())
                      : given;
              if (!hosts.isEmpty()) {
                checkCanBeHeld(asked);
              }
              StoredSecret secret =
                  StoredSecret.of(
                          name,
                          hosts.isEmpty() && isPlain(asked),
                          asked.value().getBytes(UTF_8),
                          keys,
                          stored)
                      .withHosts(hosts);
              return store.write(List.of(secret), stored.keysOutdatedBy(secret)).map(view(secret));
            });
  }

  Future<Status> remove(String id) {
    return store
        .latest()
        .compose(
            stored -> {
              List<String> versions = stored.keysOfSecrets(name -> name.id().equals(id));
              if (versions.isEmpty()) {
                throw ErrorCode.SECRET_NOT_FOUND.exception(
                    "There is no such secret. List them with: drover secrets");
              }
              return store.delete(versions);
            });
  }

  /** Removes what a sign-in of any mode has stored for the agent. */
  Future<Status> signOut(String id) {
    WorkerReport.AgentOffer agent = directory.known(id);
    return store
        .latest()
        .compose(
            stored ->
                store.delete(
                    stored.keysOfSecrets(
                        name ->
                            agent.id().equals(name.agent())
                                && (name.file()
                                    || name.label().equals("LLM_API_KEY")
                                    || agent.about().keys().contains(name.label())))));
  }

  /** Encrypts every secret and webhook with the primary key, so that the others can be dropped. */
  Future<Rotation> rotate() {
    String primary = keys.primaryId();
    mismatches().stream()
        .findFirst()
        .ifPresent(
            problem -> {
              throw ErrorCode.KEYSET_MISMATCH.exception(problem);
            });
    return store
        .latest()
        .compose(
            stored -> {
              List<Setting> resealed =
                  Stream.<Setting>concat(
                          stored.secrets().stream()
                              .filter(
                                  secret ->
                                      !secret.value().keyId().equals(primary)
                                          || !stored.holds(secret))
                              .map(this::reseal),
                          stored
                              .all(StoredWebhook.class)
                              .filter(webhook -> !webhook.target().keyId().equals(primary))
                              .map(webhook -> webhook.resealed(keys)))
                      .toList();
              return store
                  .write(
                      resealed,
                      stored.secrets().stream()
                          .flatMap(secret -> stored.keysOutdatedBy(secret).stream())
                          .toList())
                  .map(new Rotation(primary, resealed.size()));
            });
  }

  /** A sentence, if this gateway cannot open all that is stored. */
  Optional<String> ownMismatch() {
    return store
        .current()
        .keyMissingFrom(keys)
        .map(
            "This gateway lacks the key %s, which stored secrets or webhooks are under. Restart it with the DROVER_KEYSET that has it, or set them again."
                ::formatted);
  }

  /** A sentence for each live worker that could not read a new secret. */
  List<String> mismatches() {
    return directory.live().stream()
        .flatMap(worker -> WorkerViews.keyProblem(worker, keys).stream())
        .toList();
  }

  private StoredSecret reseal(StoredSecret secret) {
    byte[] content =
        secret
            .open(keys)
            .orElseThrow(
                () ->
                    ErrorCode.KEYSET_MISMATCH.exception(
                        "This gateway lacks the key %s, which %s is under. Restore that keyset, or set the secret again."
                            .formatted(secret.value().keyId(), secret.name().label())));
    return secret.with(content, secret.changedAt(), keys);
  }

  private SecretView view(StoredSecret secret) {
    StoredSecret.Name name = secret.name();
    String shown =
        secret.plain()
            ? secret.open(keys).map(bytes -> new String(bytes, UTF_8)).orElse(MASK)
            : MASK;
    return new SecretView(
        name.id(),
        name.agent(),
        name.project(),
        name.label(),
        shown,
        secret.plain(),
        name.file(),
        secret.value().keyId(),
        secret.changedAt(),
        secret.hosts());
  }

  private static boolean isPlain(NewSecret asked) {
    return asked.plain()
        || (PLAIN_NAME.matcher(asked.name()).matches() && !asked.value().matches("(?s).*[@?].*"));
  }

  private static void checkCanBeHeld(NewSecret asked) {
    String remedy =
        asked.hosts().isEmpty() ? " It has hosts from before. Clear them to set this value." : "";
    if (asked.plain()) {
      throw Problem.invalid(
          "A plain value is shown to everyone, so it cannot have hosts." + remedy);
    }
    if (!HEADER_VALUE.matcher(asked.value()).matches()) {
      throw Problem.invalid(
          "A secret with hosts is sent in an HTTP header, so it must be one line of at most 8,192 ASCII characters, with no space at either end."
              + remedy);
    }
  }

  private static void check(NewSecret asked) {
    if (asked.clearHosts() && !asked.hosts().isEmpty()) {
      throw Problem.invalid("Give 'hosts' or 'clearHosts', and not both.");
    }
    if ((asked.agent() == null) == (asked.project() == null)) {
      throw Problem.invalid("A secret belongs to an 'agent' or to a 'project'. Give one.");
    }
    Fields.checkVariable(asked.name(), asked.value());
    StoredSecret.checkVariable(asked.name(), asked.value());
  }
}
