package dev.drover.platform.settings;

import static java.util.Objects.requireNonNull;

import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.api.NewAgent;
import dev.drover.model.api.Project;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.secrets.Keyring;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings topic as of one offset. Immutable. */
public final class StoredSettings {
  public static final StoredSettings EMPTY = new StoredSettings(Map.of(), 0);

  /** In the order of their last writes. */
  private final Map<String, Setting> records;

  private final long position;

  /** The secrets with hosts, which placement asks about for each waiting session. */
  private final List<StoredSecret.Name> held;

  /** By agent, the secrets of people and of projects, which placement asks about too. */
  private final Map<String, List<StoredSecret>> scoped;

  private final Memberships teams;

  /** Placement asks about these too. */
  private final List<StoredSecret> gitCredentials;

  private StoredSettings(Map<String, Setting> records, long position) {
    this.records = records;
    this.position = position;
    scoped =
        secrets().stream()
            .filter(secret -> secret.name().scoped() && secret.name().agent() != null)
            .collect(Collectors.groupingBy(secret -> requireNonNull(secret.name().agent())));
    gitCredentials = secrets().stream().filter(secret -> secret.git() != null).toList();
    teams =
        new Memberships(
            all(StoredTeam.class).map(StoredTeam::team),
            user -> identity(user).map(StoredIdentity::groups).orElse(List.of()));
    held =
        all(StoredSecret.class)
            .filter(secret -> !secret.hosts().isEmpty() && !secret.name().scoped())
            .map(StoredSecret::name)
            .toList();
  }

  /** With these further writes, of which an absent value deletes its key. */
  public StoredSettings with(Map<String, @Nullable Setting> writes, long next) {
    Map<String, Setting> after = new LinkedHashMap<>(records);
    writes.forEach(
        (key, value) -> {
          after.remove(key);
          if (value != null) {
            after.put(key, value);
          }
        });
    return new StoredSettings(after, next);
  }

  /** The offset of the first record that it does not hold. */
  public long position() {
    return position;
  }

  public Memberships teams() {
    return teams;
  }

  /** Everyone's. {@link GitCredentials} has those of one session. */
  List<StoredSecret> gitCredentials() {
    return gitCredentials;
  }

  public Optional<StoredIdentity> identity(String user) {
    return Optional.ofNullable(records.get(StoredIdentity.keyOf(user)))
        .map(StoredIdentity.class::cast);
  }

  public Optional<StoredProfile> profile(String user) {
    return Optional.ofNullable(records.get(StoredProfile.keyOf(user)))
        .map(StoredProfile.class::cast);
  }

  public Optional<StoredTrigger> trigger(String stamp) {
    return Optional.ofNullable(records.get(StoredTrigger.keyOf(stamp)))
        .map(StoredTrigger.class::cast);
  }

  public boolean has(StoredTopic topic) {
    return records.containsKey(topic.key());
  }

  public Optional<StoredRemoval> removal(String user) {
    return Optional.ofNullable(records.get(StoredRemoval.keyOf(user)))
        .map(StoredRemoval.class::cast);
  }

  /** Whether an admin has removed the user, who has since neither signed in nor got a token. */
  public boolean isRemoved(String user) {
    return removal(user).isPresent()
        && identity(user).isEmpty()
        && all(StoredToken.class).noneMatch(stored -> stored.token().user().equals(user));
  }

  public List<NewAgent> instances() {
    return all(StoredAgent.class).map(StoredAgent::agent).toList();
  }

  public List<Project> projects() {
    return all(StoredProject.class)
        .map(StoredProject::project)
        .sorted(Comparator.comparing(Project::id))
        .toList();
  }

  public Optional<Project> findProject(String id) {
    return records.get(StoredProject.keyOf(id)) instanceof StoredProject stored
        ? Optional.of(stored.project())
        : Optional.empty();
  }

  /** Throws a {@link DroverException} if there is none. */
  public Project project(String id) {
    return findProject(id)
        .orElseThrow(
            () ->
                ErrorCode.PROJECT_NOT_FOUND.exception(
                    "There is no project '"
                        + Text.oneLine(id, 64)
                        + "'. List them with: drover projects"));
  }

  /** Changes whenever the project or one of its secrets does. */
  public String revisionOf(String project) {
    return records.get(StoredProject.keyOf(project)) instanceof StoredProject stored
        ? stored.stamp()
            + keysOfSecrets(name -> project.equals(name.project())).stream().sorted().toList()
        : "";
  }

  /** The latest version of each, whoever it belongs to. */
  public List<StoredSecret> secrets() {
    return all(StoredSecret.class)
        .collect(Collectors.groupingBy(StoredSecret::name, LinkedHashMap::new, Collectors.toList()))
        .values()
        .stream()
        .flatMap(versions -> latestOf(versions).stream())
        .toList();
  }

  /** What people and projects have stored for the agent. */
  public List<StoredSecret> scopedSecretsOf(String agent) {
    return scoped.getOrDefault(agent, List.of());
  }

  /** Whether the cluster's secrets for the agent, or the project's own, include one with hosts. */
  public boolean hasHeldSecret(String agent, @Nullable String project) {
    return held.stream()
        .anyMatch(
            name ->
                agent.equals(name.agent()) || (project != null && project.equals(name.project())));
  }

  /**
   * Whether a record has its key. A secret that has taken over an older version's hosts has none
   * yet.
   */
  public boolean holds(Setting setting) {
    return records.containsKey(setting.key());
  }

  /** The id of a key that a secret or a webhook is under, and that the keyring lacks. */
  public Optional<String> keyMissingFrom(Keyring keys) {
    List<String> held = keys.keyIds();
    return Stream.of(
            secrets().stream().map(secret -> secret.value().keyId()),
            all(StoredWebhook.class).map(webhook -> webhook.target().keyId()),
            all(StoredTrigger.class).map(trigger -> trigger.secret().keyId()))
        .flatMap(ids -> ids)
        .filter(id -> !held.contains(id))
        .findFirst();
  }

  public Optional<StoredSecret> secret(StoredSecret.Name name) {
    return latestOf(versionsOf(name::equals).toList());
  }

  /** The keys of every version of these secrets. */
  public List<String> keysOfSecrets(Predicate<StoredSecret.Name> which) {
    return versionsOf(which).map(StoredSecret::key).toList();
  }

  /** The keys of the versions that this one outdates. */
  public List<String> keysOutdatedBy(StoredSecret latest) {
    return versionsOf(latest.name()::equals)
        .filter(
            old -> StoredSecret.AGE.compare(old, latest) <= 0 && !old.key().equals(latest.key()))
        .map(StoredSecret::key)
        .toList();
  }

  /** Unless it has been revoked, or one that it ends with has. It may have expired. */
  public Optional<StoredToken> token(String id) {
    return records.get(StoredToken.keyOf(id)) instanceof StoredToken found
            && found.parents().stream().map(StoredToken::keyOf).allMatch(records::containsKey)
        ? Optional.of(found)
        : Optional.empty();
  }

  /** What the worker should have, by agent. */
  public Map<String, StoredInstall> installsOn(String worker) {
    return all(StoredInstall.class)
        .filter(install -> install.worker() == null || install.worker().equals(worker))
        .collect(
            Collectors.toMap(
                StoredInstall::agent,
                install -> install,
                (earlier, later) -> later,
                LinkedHashMap::new));
  }

  public <T extends Setting> Stream<T> all(Class<T> kind) {
    return records.values().stream().filter(kind::isInstance).map(kind::cast);
  }

  private Stream<StoredSecret> versionsOf(Predicate<StoredSecret.Name> which) {
    return all(StoredSecret.class).filter(secret -> which.test(secret.name()));
  }

  /**
   * Hosts last until the version that has them is deleted, which clearing them does. A writer that
   * could not see that version, such as an earlier gateway, so does not clear them by accident.
   */
  private static Optional<StoredSecret> latestOf(List<StoredSecret> versions) {
    List<String> hosts =
        versions.stream()
            .filter(version -> !version.hosts().isEmpty())
            .max(StoredSecret.AGE)
            .map(StoredSecret::hosts)
            .orElse(List.of());
    return versions.stream().max(StoredSecret.AGE).map(latest -> latest.withHosts(hosts));
  }
}
