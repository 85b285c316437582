package dev.drover.worker.session;

import dev.drover.model.SessionId;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.secrets.Keyring;
import dev.drover.worker.provision.AgentProvider;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.RequestJob;
import dev.drover.worker.workspace.WorkspaceRequests;
import dev.drover.worker.workspace.Workspaces;
import dev.drover.worker.workspace.copy.ConversationFiles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Starts the worker's part of a rewind, once the session's agent has ended. Thread-safe. */
public final class RewindRequests {
  /** The gateway has seen the release, so the agent is being ended already. */
  private static final Duration AGENT_PATIENCE = Duration.ofSeconds(20);

  private final Workspaces workspaces;
  private final HostedSessions sessions;
  private final AgentProvider agents;
  private final Keyring keys;

  public RewindRequests(
      Workspaces workspaces, HostedSessions sessions, AgentProvider agents, Keyring keys) {
    this.workspaces = workspaces;
    this.sessions = sessions;
    this.agents = agents;
    this.keys = keys;
  }

  public RequestJob start(WorkerRequest.Rewind request) {
    WorkerRequest.WorkspaceSource site = request.site();
    SessionId session = site.session();
    return workspaces.queue(
        session,
        () ->
            agents.commandEnvironmentOf(session, site.owner(), site.settings(), secretsOf(request)),
        sessions
            .whenAbsent(session)
            .copy()
            .completeOnTimeout(null, AGENT_PATIENCE.toMillis(), TimeUnit.MILLISECONDS),
        requests -> {
          // An epoch that opens from now on waits for this job.
          if (sessions.isHosting(session)) {
            throw WorkspaceRequests.rewindOvertaken();
          }
          return requests.prepareRewind(request, conversationsOf(request));
        });
  }

  private ConversationFiles conversationsOf(WorkerRequest.Rewind request) {
    return new ConversationFiles(
        List.of(),
        null,
        request.memories().stream()
            .map(
                each ->
                    new ConversationFiles(agents.statePathsOf(each.agent()), each.conversation()))
            .toList());
  }

  /** The files may hold what people have answered in secret, and a checkpoint must not. */
  private Secrets secretsOf(WorkerRequest.Rewind request) {
    List<Secrets> found = new ArrayList<>();
    AnswerDecrypter decrypter = new AnswerDecrypter(request.site().session(), keys, found::add);
    request.secretAnswers().forEach(answer -> decrypter.decrypt(answer, unheard -> {}));
    return found.stream().reduce(Secrets.NONE, Secrets::and);
  }
}
