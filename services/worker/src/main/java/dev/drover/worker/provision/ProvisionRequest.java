package dev.drover.worker.provision;

import dev.drover.model.SessionId;
import dev.drover.model.event.Skills;
import dev.drover.model.internal.Records;
import dev.drover.platform.members.SessionToken;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.worker.agents.AgentUse;
import dev.drover.worker.egress.SessionProxy;
import dev.drover.worker.workspace.git.Confinement;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a session or a probe asks of the {@link Provisioner}.
 *
 * @param sandbox the kind that was asked for
 * @param privateRoot where the agent may have a home that it shares with nobody
 * @param writable what the agent may write to in a sandbox, besides its home
 * @param skills how the session's skills differ from its project's
 * @param token with which the agent dispatches tasks, if it may
 * @param session whose egress proxy serves the sandbox
 * @param proxy serves the sandbox of work that is no session's
 * @param guard adds what the workspace needs protected in the sandbox
 * @param owner absent for work that is nobody's, which gets the cluster's credentials
 * @param predatesOwnedHomes the session began on this worker while a project's kept home was shared
 */
public record ProvisionRequest(
    String agent,
    @Nullable String project,
    @Nullable String sandbox,
    Path privateRoot,
    List<Path> writable,
    Skills skills,
    @Nullable SessionToken token,
    @Nullable SessionId session,
    @Nullable SessionProxy proxy,
    UnaryOperator<Confinement> guard,
    @Nullable SessionOwner owner,
    boolean predatesOwnedHomes) {
  public ProvisionRequest(
      String agent,
      @Nullable String project,
      @Nullable String sandbox,
      Path privateRoot,
      List<Path> writable,
      Skills skills) {
    this(
        agent,
        project,
        sandbox,
        privateRoot,
        writable,
        skills,
        null,
        null,
        null,
        UnaryOperator.identity(),
        null,
        false);
  }

  public ProvisionRequest(
      String agent,
      @Nullable String project,
      @Nullable String sandbox,
      Path privateRoot,
      List<Path> writable) {
    this(agent, project, sandbox, privateRoot, writable, Skills.NONE);
  }

  AgentUse use() {
    return new AgentUse(agent, owner, project);
  }

  ProvisionRequest withToken(@Nullable SessionToken held) {
    return Records.with(this, "token", held);
  }

  ProvisionRequest withSkills(Skills other) {
    return Records.with(this, "skills", other);
  }

  ProvisionRequest withSession(SessionId id, UnaryOperator<Confinement> ofWorkspace) {
    return Records.with(Records.with(this, "session", id), "guard", ofWorkspace);
  }

  public ProvisionRequest withProxy(@Nullable SessionProxy own) {
    return Records.with(this, "proxy", own);
  }

  public ProvisionRequest withOwner(@Nullable SessionOwner whose) {
    return Records.with(this, "owner", whose);
  }

  ProvisionRequest predatingOwnedHomes(boolean predates) {
    return Records.with(this, "predatesOwnedHomes", predates);
  }
}
