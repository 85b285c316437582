package dev.drover.worker.provision;

import static java.util.Objects.requireNonNullElse;

import dev.drover.agent.AgentDescriptor;
import dev.drover.model.Ids;
import dev.drover.model.api.CredentialSource;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredSecret;
import dev.drover.platform.settings.StoredSettings;
import dev.drover.worker.agents.Agents;
import dev.drover.worker.agents.ConfiguredAgent;
import dev.drover.worker.agents.Credential;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The private homes on this worker, and the credentials that go into them and come back.
 * Thread-safe.
 */
final class PrivateHomes {
  private static final int LOCKS = 64;

  private final Path directory;
  private final Agents agents;
  private final SettingsLog log;
  private final Keyring keys;

  /** Sessions share a project's home. */
  private final List<Object> locks = Stream.generate(Object::new).limit(LOCKS).toList();

  PrivateHomes(Path directory, Agents agents, SettingsLog log, Keyring keys) {
    this.directory = directory;
    this.agents = agents;
    this.log = log;
    this.keys = keys;
  }

  /** The root of a home that lasts from session to session. With an owner, it is theirs alone. */
  Path lasting(String agent, @Nullable String project, boolean sandboxed, @Nullable String owner) {
    return (project == null ? directory.resolve("agents") : projects().resolve(project))
        .resolve(
            agent + (sandboxed ? ".sandbox" : "") + (owner == null ? "" : "." + Ids.digest(owner)));
  }

  /**
   * The projects in which the agent has a lasting home. It never fails, as heartbeats depend on it.
   */
  Stream<String> projectsOf(String agent) {
    return Stream.of(requireNonNullElse(projects().toFile().list(), new String[0]))
        .sorted()
        .filter(
            project ->
                Stream.of(
                        requireNonNullElse(
                            projects().resolve(project).toFile().list(), new String[0]))
                    .anyMatch(home -> home.equals(agent) || home.startsWith(agent + ".")));
  }

  /**
   * Returns the credentials that are now there. If {@code proxied}, they are disguised where they
   * can be.
   */
  List<Credential> populate(
      Path root,
      ConfiguredAgent configured,
      Map<String, byte[]> files,
      boolean linked,
      boolean proxied) {
    synchronized (lockOf(root)) {
      List<Credential> credentials =
          (collect(root, configured)
                  ? agents.configuredAgent(configured.use()).orElse(configured)
                  : configured)
              .currentCredentials();
      AgentDescriptor agent = configured.descriptor();
      PrivateHome home = new PrivateHome(root);
      if (proxied) {
        // As a plain file, a disguised sign-in is never taken for a refresh.
        Map<String, byte[]> all = new HashMap<>(files);
        HeldSignIn.among(agent, credentials)
            .ifPresent(held -> all.put(held.format().path(), held.disguised()));
        home.populate(agent.profile(), all, HeldSignIn.visibleAmong(agent, credentials), null);
        home.addMissing(agent.modelAccess().files());
      } else {
        home.populate(
            agent.profile(),
            files,
            credentials,
            linked
                ? new HomeOverlay.Base(
                    configured.home(), configured.source() == CredentialSource.CLUSTER)
                : null);
      }
      return credentials;
    }
  }

  /**
   * Passes what the CLI has refreshed back to where it came from, unless that has a newer one.
   * Returns whether there was any.
   */
  boolean collect(Path root, ConfiguredAgent configured) {
    synchronized (lockOf(root)) {
      List<Credential> refreshed =
          new PrivateHome(root).refreshed(configured.descriptor().profile());
      refreshed.forEach(credential -> passBack(credential, configured));
      return !refreshed.isEmpty();
    }
  }

  /** Blocks. Puts a refreshed credential where it came from, unless that has a newer one. */
  void passBack(Credential fresh, ConfiguredAgent configured) {
    if (fresh.setAt() == null) {
      giveBack(fresh, configured.home());
    } else {
      store(fresh, configured);
    }
  }

  /**
   * Removes the real files that a home got before the worker had an egress proxy. Collect first.
   */
  void withdrawHeld(Path root) {
    synchronized (lockOf(root)) {
      new PrivateHome(root)
          .withdraw(
              credential ->
                  agents.descriptors().stream()
                      .anyMatch(agent -> HeldSignIn.of(agent, credential).isPresent()));
    }
  }

  /** Deletes the homes of projects that are gone, and the credentials of sign-ins that are over. */
  void tidy(List<Path> sessionHomes) {
    StoredSettings stored = agents.stored();
    Disk.children(projects()).stream()
        .filter(project -> stored.findProject(String.valueOf(project.getFileName())).isEmpty())
        .forEach(Disk::delete);
    Stream<Path> lasting =
        Stream.concat(Stream.of(directory.resolve("agents")), Disk.children(projects()).stream())
            .flatMap(parent -> Disk.children(parent).stream());
    for (Path root : Stream.concat(lasting, sessionHomes.stream()).toList()) {
      synchronized (lockOf(root)) {
        new PrivateHome(root)
            .keepOnly(
                agents.stored().secrets().stream()
                    .map(StoredSecret::setAt)
                    .collect(Collectors.toSet()));
      }
    }
  }

  /**
   * It goes to the sign-in that it was made from, which its {@code setAt} identifies. One that was
   * ended or replaced meanwhile is not brought back.
   */
  private void store(Credential fresh, ConfiguredAgent agent) {
    String id = agent.descriptor().id();
    String ofCluster = agents.configuredAgent(id).map(ConfiguredAgent::signedInAs).orElse(id);
    Stream.of(
            StoredSecret.Name.ofFile(id, fresh.path(), agent.use().user()),
            StoredSecret.Name.ofFile(ofCluster, fresh.path(), null))
        .flatMap(name -> log.current().secret(name).stream())
        .filter(old -> old.setAt().equals(fresh.setAt()))
        .findFirst()
        .filter(old -> old.changedAt().isBefore(fresh.changedAt()))
        .filter(old -> !Arrays.equals(old.open(keys).orElse(null), fresh.content()))
        .ifPresent(
            old ->
                agents.adopt(log.write(old.with(fresh.content(), fresh.changedAt(), keys)).join()));
  }

  /**
   * A refresh can void the token before it, so keeping the new one here would sign the user out.
   */
  private static void giveBack(Credential fresh, Path users) {
    if (Credential.read(users, fresh.path())
        .filter(
            old -> old.changedAt().isBefore(fresh.changedAt()) && !old.hash().equals(fresh.hash()))
        .isPresent()) {
      Path file = users.resolve(fresh.path());
      try {
        Disk.writeAtomically(file.toRealPath(), fresh.content(), true);
        Files.setLastModifiedTime(file, FileTime.from(fresh.changedAt()));
      } catch (IOException e) {
        throw Disk.failure("write", file, e);
      }
    }
  }

  private Path projects() {
    return directory.resolve("projects");
  }

  private Object lockOf(Path root) {
    return locks.get(Math.floorMod(root.hashCode(), LOCKS));
  }
}
