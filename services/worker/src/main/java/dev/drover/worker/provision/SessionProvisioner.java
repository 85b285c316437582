package dev.drover.worker.provision;

import static java.util.Objects.requireNonNullElse;

import dev.drover.agent.Feature;
import dev.drover.agent.sandbox.Sandbox;
import dev.drover.model.SessionId;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Skills;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.worker.agents.AgentUse;
import dev.drover.worker.agents.Agents;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.Workspaces;
import dev.drover.worker.workspace.git.CommandEnvironment;
import dev.drover.worker.workspace.git.GitIdentity;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Asks the {@link Provisioner} for what each session needs. The request of a sandboxed session is
 * kept on the disk, so that no later work on its files runs outside the sandbox.
 */
public final class SessionProvisioner implements AgentProvider {
  /**
   * The content of {@code booking.json}.
   *
   * @param ownedHome the session began with a home of its owner's. Earlier releases do not write
   *     it.
   */
  private record StoredRequest(
      String agent,
      @Nullable String project,
      String sandbox,
      Workspace workspace,
      @Nullable SessionOwner owner,
      boolean ownedHome) {}

  private final String worker;
  private final Workspaces workspaces;
  private final Agents agents;
  private final Provisioner provisioner;
  private final DelegationTokens delegationTokens;
  private final Keyring keys;

  public SessionProvisioner(
      String worker,
      Workspaces workspaces,
      Agents agents,
      Provisioner provisioner,
      DelegationTokens delegationTokens,
      Keyring keys) {
    this.keys = keys;
    this.worker = worker;
    this.workspaces = workspaces;
    this.agents = agents;
    this.provisioner = provisioner;
    this.delegationTokens = delegationTokens;
  }

  @Override
  public ProvisionedAgent provide(
      SessionId session, @Nullable SessionOwner owner, Settings settings) {
    if (settings.team() != null && settings.isEnforced()) {
      // The gateway may know of a requirement that this worker has yet to read.
      provisioner.catchUp();
    }
    boolean strict = owner != null && agents.stored().teams().requirePolicyOf(owner);
    ProvisionRequest request = requestOf(session, owner, settings);
    ProvisionedAgent agent =
        strict ? StrictProvisioning.provide(provisioner, request) : provisioner.provide(request);
    if (agent.module().descriptor().has(Feature.TURNS) != settings.turns()) {
      throw ErrorCode.UNKNOWN_AGENT.exception(
          "Worker %s no longer has the agent '%s' as this session knew it. Start a new session."
              .formatted(worker, settings.agent()));
    }
    return agent
        .withSecrets(secretsOfSharers(session, owner, settings.project()))
        .committingAs(gitIdentityOf(owner, settings.project(), settings.agent()));
  }

  @Override
  public void share(SessionId session, List<String> sharers) {
    Disk.writeAtomically(sharersFile(session), Json.bytes(sharers), false);
  }

  private Secrets secretsOfSharers(
      SessionId session, @Nullable SessionOwner owner, @Nullable String project) {
    Path file = sharersFile(session);
    return Files.exists(file)
        ? Stream.of(Json.read(Disk.read(file), String[].class))
            .map(agent -> provisioner.secrets().of(new AgentUse(agent, owner, project)))
            .reduce(Secrets.NONE, Secrets::and)
        : Secrets.NONE;
  }

  private Path sharersFile(SessionId session) {
    return workspaces.sandboxOf(session).resolve("agents.json");
  }

  @Override
  public List<String> statePathsOf(String agent) {
    return agents.descriptorOf(agent).map(known -> known.profile().state()).orElse(List.of());
  }

  private ProvisionRequest requestOf(
      SessionId session, @Nullable SessionOwner owner, Settings settings) {
    ProvisionRequest request = requestWithoutToken(session, owner, settings);
    return delegationTokens.tokenOf(session).map(request::withToken).orElse(request);
  }

  private ProvisionRequest requestWithoutToken(
      SessionId session, @Nullable SessionOwner owner, Settings settings) {
    Optional<StoredRequest> before = stored(session);
    Skills skills = requireNonNullElse(settings.skills(), Skills.NONE);
    Sandbox.Kind kind = before.isPresent() ? null : provisioner.sandboxFor(settings.sandbox());
    if (kind == Sandbox.Kind.HOST) {
      return new ProvisionRequest(
              settings.agent(),
              settings.project(),
              null,
              workspaces.sandboxOf(session),
              List.of(),
              skills)
          .withOwner(owner);
    }
    StoredRequest now =
        new StoredRequest(
            settings.agent(),
            settings.project(),
            before.map(StoredRequest::sandbox).orElse(String.valueOf(kind)),
            settings.workspace(),
            owner,
            before.map(StoredRequest::ownedHome).orElse(owner != null));
    if (!before.equals(Optional.of(now))) {
      Disk.writeAtomically(fileOf(session), Json.bytes(now), false);
    }
    return requestOf(session, now, skills);
  }

  @Override
  public CommandEnvironment commandEnvironmentOf(
      SessionId session, @Nullable SessionOwner owner, Settings settings, Secrets earlier) {
    return commandEnvironmentOf(session, requestOf(session, owner, settings), earlier)
        .as(gitIdentityOf(owner, settings.project(), settings.agent()));
  }

  /** For the check of a workspace, whose session does not exist yet. */
  public CommandEnvironment commandEnvironmentOf(WorkerRequest.CheckWorkspace check) {
    return provisioner
        .commands()
        .ofAgent(check.agent())
        .as(gitIdentityOf(check.owner(), check.project(), check.agent()));
  }

  private GitIdentity gitIdentityOf(
      @Nullable SessionOwner owner, @Nullable String project, String agent) {
    return GitIdentity.of(
        agents.stored(), keys, owner, project, agents.descriptorOf(agent).orElse(null));
  }

  /** For a job that clears a session's files away, whose settings are not to be had. */
  public CommandEnvironment commandEnvironmentOf(SessionId session) {
    return stored(session)
        .map(
            stored ->
                commandEnvironmentOf(
                    session, requestOf(session, stored, Skills.NONE), Secrets.NONE))
        .orElseGet(provisioner.commands()::neutral);
  }

  private CommandEnvironment commandEnvironmentOf(
      SessionId session, ProvisionRequest request, Secrets earlier) {
    CommandEnvironment now = provisioner.commands().of(request);
    return new CommandEnvironment(
        now.environment(),
        secretsOfSharers(session, request.owner(), request.project())
            .and(earlier)
            .and(now.secrets()),
        now.confinement() == null ? null : now.confinement().and(workspaces.scratchOf(session)),
        now.identity(),
        now.formerHome());
  }

  private Optional<StoredRequest> stored(SessionId session) {
    return Optional.of(fileOf(session))
        .filter(Files::exists)
        .map(file -> Json.read(Disk.read(file), StoredRequest.class));
  }

  private ProvisionRequest requestOf(SessionId session, StoredRequest stored, Skills skills) {
    return new ProvisionRequest(
            stored.agent(),
            stored.project(),
            stored.sandbox(),
            workspaces.sandboxOf(session),
            workspaces.placesOf(session, stored.workspace()),
            skills)
        .withOwner(stored.owner())
        .predatingOwnedHomes(!stored.ownedHome())
        .withSession(
            session, confinement -> workspaces.guarded(session, stored.workspace(), confinement));
  }

  private Path fileOf(SessionId session) {
    return workspaces.sandboxOf(session).resolve("booking.json");
  }
}
