package dev.drover.gateway.setup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Status;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.fleet.WorkerViews;
import dev.drover.model.api.GitLogin;
import dev.drover.model.api.NewSecret;
import dev.drover.model.api.Rotation;
import dev.drover.model.api.SecretView;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.forge.ForgeSite;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.StoredSecret;
import dev.drover.platform.settings.StoredSettings;
import dev.drover.platform.settings.StoredTrigger;
import dev.drover.platform.settings.StoredWebhook;
import io.vertx.core.Future;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sets, lists and removes secrets. A value is encrypted before it leaves the gateway, and is never
 * given back.
 */
final class Secrets {
  private static final int MAX_SECRETS = 2000;
  private static final int MAX_PERSONAL = 50;
  private static final String MASK = "********";

  private final SettingsStore store;
  private final FleetDirectory directory;
  private final Keyring keys;

  Secrets(SettingsStore store, FleetDirectory directory, Keyring keys) {
    this.store = store;
    this.directory = directory;
    this.keys = keys;
  }

  Future<List<SecretView>> list(SetupOperations.SecretQuery query, String caller) {
    return store
        .latest()
        .map(
            stored ->
                stored.secrets().stream()
                    .filter(secret -> matches(query, caller, secret.name()))
                    .map(this::view)
                    .sorted(Comparator.comparing(SecretView::name))
                    .toList());
  }

  Future<SecretView> set(NewSecret asked, String caller) {
    SecretRules.check(asked);
    WorkerReport.AgentOffer agent = asked.agent() == null ? null : directory.known(asked.agent());
    StoredSecret.Name name =
        new StoredSecret.Name(
            agent == null ? null : agent.id(),
            asked.project(),
            false,
            asked.name(),
            asked.personal() ? caller : null,
            asked.git() != null);
    if (name.scoped()) {
      if (agent != null) {
        SecretRules.checkIsKey(asked, agent);
      }
      directory.upgradeGate().admitTeams();
    }
    if (asked.git() != null && GitCredentialRules.describesForge(asked.git())) {
      directory.upgradeGate().admitForgeCredentials();
    }
    List<String> given = HostLists.ofSecret(asked.hosts());
    if (!given.isEmpty()) {
      directory.upgradeGate().admitHosts();
    }
    return store
        .latest()
        .compose(
            stored -> {
              Optional.ofNullable(asked.project()).ifPresent(stored::project);
              checkRoomFor(name, stored);
              List<String> hosts =
                  given.isEmpty() && !asked.clearHosts()
                      ? stored.secret(name).map(StoredSecret::hosts).orElse(List.of())
                      : given;
              if (!hosts.isEmpty()) {
                SecretRules.checkCanBeHeld(asked);
              }
              StoredSecret secret =
                  StoredSecret.of(
                          name,
                          hosts.isEmpty() && !name.scoped() && SecretRules.isPlain(asked),
                          asked.value().getBytes(UTF_8),
                          keys,
                          stored)
                      .withHosts(hosts)
                      .withGit(asked.git());
              return store.write(List.of(secret), stored.keysOutdatedBy(secret)).map(view(secret));
            });
  }

  /** To a member, only their own exist. */
  Future<Status> remove(String id, Caller caller) {
    return store
        .latest()
        .compose(
            stored -> {
              List<String> versions =
                  stored.keysOfSecrets(
                      name ->
                          name.id().equals(id)
                              && (caller.isAdmin() || caller.name().equals(name.owner())));
              if (versions.isEmpty()) {
                throw ErrorCode.SECRET_NOT_FOUND.exception(
                    caller.isAdmin()
                        ? "There is no such secret. List them with: drover secrets"
                        : "You have no such secret. List yours with: drover secrets --personal");
              }
              return store.delete(versions);
            });
  }

  /**
   * Removes what a sign-in of any mode has stored for the agent: the owner's, or else the
   * cluster's.
   */
  Future<Status> signOut(String id, @Nullable String owner) {
    WorkerReport.AgentOffer agent = directory.known(id);
    return store
        .latest()
        .compose(
            stored ->
                store.delete(
                    stored.keysOfSecrets(
                        name ->
                            name.belongsTo(agent.id(), owner)
                                && (name.file()
                                    || name.label().equals("LLM_API_KEY")
                                    || agent.about().keys().contains(name.label())))));
  }

  /**
   * Encrypts every secret, webhook and trigger with the primary key, so that the others can be
   * dropped.
   */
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
                  Stream.<Stream<? extends Setting>>of(
                          stored.secrets().stream()
                              .filter(
                                  secret ->
                                      !secret.value().keyId().equals(primary)
                                          || !stored.holds(secret))
                              .map(this::reseal),
                          stored
                              .all(StoredWebhook.class)
                              .filter(webhook -> !webhook.target().keyId().equals(primary))
                              .map(webhook -> webhook.resealed(keys)),
                          stored
                              .all(StoredTrigger.class)
                              .filter(trigger -> !trigger.secret().keyId().equals(primary))
                              .map(trigger -> trigger.resealed(keys)))
                      .<Setting>flatMap(settings -> settings)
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
        secret.hosts(),
        name.owner(),
        secret.git() == null ? null : withItsForge(secret.git()));
  }

  private static GitLogin withItsForge(GitLogin git) {
    return git.withForge(ForgeSite.of(git).map(ForgeSite::kind).orElse(null));
  }

  private static boolean matches(
      SetupOperations.SecretQuery query, String caller, StoredSecret.Name name) {
    boolean listsAll = query.agent() == null && query.project() == null;
    return (query.personal() ? caller.equals(name.owner()) : listsAll || name.owner() == null)
        && (query.agent() == null || query.agent().equals(name.agent()))
        && (query.project() == null || query.project().equals(name.project()));
  }

  /** Each person has a limit to themselves, so that nobody can use up the cluster's. */
  private static void checkRoomFor(StoredSecret.Name name, StoredSettings stored) {
    int most = name.owner() == null ? MAX_SECRETS : MAX_PERSONAL;
    if (stored.secrets().stream()
            .map(StoredSecret::name)
            .filter(other -> Objects.equals(other.owner(), name.owner()) && !other.equals(name))
            .count()
        >= most) {
      throw ErrorCode.CONFLICT.exception(
          (name.owner() == null
                  ? "There are already %d secrets. Remove one first."
                  : "You already have %d personal secrets. Remove one first.")
              .formatted(most));
    }
  }
}
