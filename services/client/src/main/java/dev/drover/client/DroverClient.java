package dev.drover.client;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.DroverException;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.Answer;
import dev.drover.model.api.ChannelRequest;
import dev.drover.model.api.DiffScope;
import dev.drover.model.api.DrainPreview;
import dev.drover.model.api.ExecResult;
import dev.drover.model.api.FileEdit;
import dev.drover.model.api.FileView;
import dev.drover.model.api.Handoff;
import dev.drover.model.api.Health;
import dev.drover.model.api.Identity;
import dev.drover.model.api.Interruption;
import dev.drover.model.api.NewAgent;
import dev.drover.model.api.NewFork;
import dev.drover.model.api.NewPrompt;
import dev.drover.model.api.NewRewind;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.Pairing;
import dev.drover.model.api.ProfileChange;
import dev.drover.model.api.PromptQueue;
import dev.drover.model.api.Publication;
import dev.drover.model.api.PullOptions;
import dev.drover.model.api.PullRequestList;
import dev.drover.model.api.PullRequestView;
import dev.drover.model.api.Rebase;
import dev.drover.model.api.RebaseResult;
import dev.drover.model.api.Receipt;
import dev.drover.model.api.RewindPreview;
import dev.drover.model.api.RunningRequest;
import dev.drover.model.api.SearchPage;
import dev.drover.model.api.SessionChange;
import dev.drover.model.api.SessionPage;
import dev.drover.model.api.SessionView;
import dev.drover.model.api.SessionWork;
import dev.drover.model.api.Share;
import dev.drover.model.api.TurnQuery;
import dev.drover.model.api.UsageReport;
import dev.drover.model.api.WorkerView;
import dev.drover.model.api.WorkspaceChanges;
import dev.drover.model.conversation.Conversation;
import dev.drover.model.conversation.TurnPage;
import dev.drover.model.event.Access;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A connection to a gateway.
 *
 * <pre>{@code
 * DroverClient drover = DroverClient.connect(URI.create("http://127.0.0.1:5243"), token);
 * SessionView session = drover.create(NewSession.of("echo").withPrompt("hello"));
 * try (EventFeed feed = drover.follow(session.id(), 0)) {
 *   System.out.println(feed.next().orElseThrow().json());
 * }
 * }</pre>
 *
 * <p>Every write is repeated while its outcome is unknown. All but the deletion of a resource carry
 * an idempotency key, so they happen once even if the gateway restarts. A refusal is a {@link
 * DroverException} with the API's code; {@code unreachable} means that the gateway stayed away.
 */
public final class DroverClient {
  /** What a session may need before a command starts: a free slot, its files and its set-up. */
  private static final Duration WAKING_TIME = Duration.ofMinutes(30);

  private final Transport transport;

  private record Workers(List<WorkerView> workers) {}

  private record Requests(List<RunningRequest> requests) {}

  private DroverClient(Transport transport) {
    this.transport = transport;
  }

  /** Sends nothing yet. A gateway that goes away is waited for for a minute. */
  public static DroverClient connect(URI gateway, String token) {
    return connect(gateway, token, Duration.ofMinutes(1));
  }

  /** {@code patience} is how long to wait for a gateway that has answered before to come back. */
  public static DroverClient connect(URI gateway, String token, Duration patience) {
    return new DroverClient(new Transport(gateway, token, patience));
  }

  /** The listener hears the cause, once, of a request that has been repeated for five seconds. */
  public DroverClient onDelay(Consumer<DroverException> listener) {
    transport.onDelay(listener);
    return this;
  }

  /**
   * The listener hears, on the calling thread, each new thing that a worker does for a request
   * about a workspace that takes over a second. Such a request has no time limit here. To cancel a
   * read, interrupt its thread.
   */
  public DroverClient onProgress(Consumer<RunningRequest> listener) {
    transport.onProgress(listener);
    return this;
  }

  public SessionView create(NewSession session) {
    return transport.post("/v1/sessions", session, SessionView.class);
  }

  public SessionView session(SessionId id) {
    return transport.get(path(id), SessionView.class);
  }

  /** Takes the route's query parameters: state, agent, label, parent, q, limit and cursor. */
  public SessionPage sessions(Collection<Map.Entry<String, String>> query) {
    return Json.read(transport.get("/v1/sessions", query), SessionPage.class);
  }

  public Receipt prompt(SessionId id, String text) {
    return prompt(id, NewPrompt.of(text));
  }

  public Receipt prompt(SessionId id, NewPrompt prompt) {
    return request(id, "/prompts", prompt);
  }

  public Receipt answer(SessionId id, String interaction, Answer answer) {
    return request(id, "/interactions/" + Transport.encode(interaction), answer);
  }

  /** With no turn, interrupts the running one, or else the next. */
  public Receipt interrupt(SessionId id, @Nullable PromptId turn) {
    return request(id, "/interrupt", new Interruption(turn));
  }

  public Receipt stop(SessionId id) {
    return request(id, "/stop", Map.of());
  }

  /** No more turns start, and a running one is cut at its next approval. Then its process ends. */
  public Receipt park(SessionId id, @Nullable String reason) {
    return request(id, "/park", reason == null ? Map.of() : Map.of("reason", reason));
  }

  /** The note, if any, is a prompt that runs first. The receipt then has its id. */
  public Receipt resume(SessionId id, @Nullable String note) {
    return request(id, "/resume", note == null ? Map.of() : Map.of("note", note));
  }

  /** To a person, it parks the session. Another agent takes over with the next turn. */
  public Receipt handOff(SessionId id, Handoff to) {
    return request(id, "/handoff", to);
  }

  /**
   * Interrupts any running turn, and ends the agent's process. The next prompt starts a new one.
   */
  public Receipt restart(SessionId id) {
    return request(id, "/restart", Map.of());
  }

  public SessionView update(SessionId id, SessionChange change) {
    return Json.read(
        transport.write("PATCH", path(id), Json.bytes(change), "application/json"),
        SessionView.class);
  }

  public SessionView fork(SessionId id, NewFork fork) {
    return transport.post(path(id) + "/fork", fork, SessionView.class);
  }

  /** What {@link #rewind} would change. It fails where the rewind would be refused. */
  public RewindPreview previewRewind(SessionId id, NewRewind rewind) {
    return Json.read(transport.get(path(id) + "/rewind", queryOf(rewind)), RewindPreview.class);
  }

  /** Puts an idle session back to the end of a turn, or undoes that. */
  public Receipt rewind(SessionId id, NewRewind rewind) {
    return request(id, "/rewind", rewind);
  }

  public List<PromptQueue.Queued> queue(SessionId id) {
    return transport.get(path(id) + "/prompts", PromptQueue.class).prompts();
  }

  /** Fails with {@code not_queued} once the prompt has started. */
  public Receipt cancel(SessionId id, PromptId prompt) {
    return Json.read(
        transport.write("DELETE", path(id) + "/prompts/" + prompt, new byte[0], "application/json"),
        Receipt.class);
  }

  /** Writes or deletes a file of a parked session. */
  public Receipt edit(SessionId id, FileEdit edit) {
    return request(id, "/files", edit);
  }

  /** The transcript, as {@code markdown} or {@code jsonl}. */
  public byte[] export(SessionId id, String format) {
    return transport.get(path(id) + "/export", List.of(Map.entry("format", format)));
  }

  /** Takes the route's query parameters: q, session, agent, project, label and limit. */
  public SearchPage search(Collection<Map.Entry<String, String>> query) {
    return Json.read(transport.get("/v1/search", query), SearchPage.class);
  }

  /**
   * Takes the route's query parameters: groupBy, session, agent, project, user, label, from, to and
   * limit.
   */
  public UsageReport usage(Collection<Map.Entry<String, String>> query) {
    return Json.read(transport.get("/v1/usage", query), UsageReport.class);
  }

  public TasksClient tasks() {
    return new TasksClient(transport);
  }

  public BatchesClient batches() {
    return new BatchesClient(transport);
  }

  public AutomationsClient automations() {
    return new AutomationsClient(transport);
  }

  public TokensClient tokens() {
    return new TokensClient(transport);
  }

  /** Whom the gateway takes this client for. */
  public Identity me() {
    return transport.get("/v1/me", Identity.class);
  }

  /** Sets the name and the address on the caller's commits. */
  public Identity updateProfile(ProfileChange change) {
    return Json.read(
        transport.write("PATCH", "/v1/me", Json.bytes(change), "application/json"), Identity.class);
  }

  public UsersClient users() {
    return new UsersClient(transport);
  }

  /** What keeps the gateway from working well. */
  public Health status() {
    return transport.get("/v1/status", Health.class);
  }

  /** The user {@code *} is everyone. */
  public Receipt share(SessionId id, String user, Access access) {
    return request(id, "/shares", new Share(user, access));
  }

  public PoliciesClient policies() {
    return new PoliciesClient(transport);
  }

  public TeamsClient teams() {
    return new TeamsClient(transport);
  }

  public ImportsClient imports() {
    return new ImportsClient(transport);
  }

  public WebhooksClient webhooks() {
    return new WebhooksClient(transport);
  }

  /** Stops the session, and erases it. */
  public void delete(SessionId id) {
    transport.delete(path(id));
  }

  /** A patch against the commit that the session began at. */
  public byte[] diff(SessionId id) {
    return transport.get(path(id) + "/diff", List.of());
  }

  /** A patch of what the scope names. Its default base is the first. */
  public byte[] diff(SessionId id, DiffScope scope) {
    // An earlier release would ignore the scope of /diff, and has no /patch.
    return scope.asksForAll() ? diff(id) : transport.get(path(id) + "/patch", queryOf(scope));
  }

  /** The files that the scope names. Its default base is the current one. */
  public WorkspaceChanges changes(SessionId id, DiffScope scope) {
    return Json.read(transport.get(path(id) + "/changes", queryOf(scope)), WorkspaceChanges.class);
  }

  /**
   * The changed file that the scope's path names, as it is on one side of that diff. Its default
   * base is the first.
   */
  public byte[] content(SessionId id, DiffScope scope, DiffScope.Side side) {
    List<Map.Entry<String, String>> query = new ArrayList<>(queryOf(scope));
    query.add(Map.entry("side", Json.tree(side).asText()));
    return transport.get(path(id) + "/content", query);
  }

  private static List<Map.Entry<String, String>> queryOf(Record fields) {
    return Json.tree(fields)
        .propertyStream()
        .map(field -> Map.entry(field.getKey(), field.getValue().asText()))
        .toList();
  }

  /** A file or a directory of the workspace. The empty path is its root. */
  public FileView file(SessionId id, String path) {
    return Json.read(
        transport.get(path(id) + "/files", List.of(Map.entry("path", path))), FileView.class);
  }

  /**
   * Runs a command for {@code sh} in the workspace, with no input. Unlike other writes, it is never
   * repeated. For its output as it comes, or more than a MiB of it, use {@link #open}.
   */
  public ExecResult exec(SessionId id, String command, Duration timeout) {
    try {
      return transport.postUnrepeated(
          path(id) + "/exec",
          Map.of("command", command, "timeout", timeout),
          timeout.plus(WAKING_TIME),
          ExecResult.class);
    } catch (DroverException e) {
      throw ifEarlierGateway(e, "run a command. Upgrade it.");
    }
  }

  /**
   * Opens a command, a terminal, a port or a connection in the session's sandbox, and returns once
   * it has started. To give up before that, interrupt the thread.
   *
   * @param onWait hears each reason why it has not started yet
   */
  public SessionChannel open(
      SessionId id, ChannelRequest.Opening request, Consumer<String> onWait) {
    ChannelSocket socket;
    try {
      socket = transport.persist(() -> new ChannelSocket(transport, path(id) + "/channel"));
    } catch (DroverException e) {
      throw ifEarlierGateway(e, "open a command, a terminal or a port. Upgrade it.");
    }
    return SessionChannel.open(socket, request, onWait);
  }

  /**
   * The session's commits, files and conversation. {@link #download(Blob, Path)} gets the bytes.
   */
  public SessionWork pull(SessionId id, PullOptions options) {
    return transport.post(path(id) + "/pull", options, SessionWork.class);
  }

  public WorkspacePublished publish(SessionId id, Publication publication) {
    return transport.post(path(id) + "/publish", publication, WorkspacePublished.class);
  }

  /** Puts the session's work onto its moved base. Conflicts are a result, and no exception. */
  public RebaseResult rebase(SessionId id, Rebase rebase) {
    return transport.post(path(id) + "/rebase", rebase, RebaseResult.class);
  }

  /** Those that the session has opened, as Drover last saw them. */
  public List<PullRequestView> pullRequests(SessionId id) {
    return transport.get(path(id) + "/pull-requests", PullRequestList.class).pullRequests();
  }

  /** A turn that runs goes on, and its work is not pushed. */
  public PullRequestView unfollowPullRequest(SessionId id, long number) {
    return transport.delete(
        path(id) + "/pull-requests/" + number + "/follow", PullRequestView.class);
  }

  /** The diffs, reads and publishes that have been running for a second or more. */
  public List<RunningRequest> requests(SessionId id) {
    return transport.get(path(id) + "/requests", Requests.class).requests();
  }

  /** Returns at once. The request's own caller hears how it ended. */
  public void cancelRequest(SessionId id, String request) {
    transport.delete(path(id) + "/requests/" + Transport.encode(request));
  }

  /** Takes the route's query parameters: after, before, tail, limit and deltas. */
  public History events(SessionId id, Map<String, String> query) {
    JsonNode page =
        Json.read(transport.get(path(id) + "/events", query.entrySet()), JsonNode.class);
    return new History(
        page.path("events").valueStream().map(Received::of).toList(),
        page.path("more").asBoolean());
  }

  /**
   * A page of the conversation. To go on live, give it to a {@link Conversation}, and {@link
   * #follow} from its {@code lastSeq}.
   */
  public TurnPage turns(SessionId id, TurnQuery query) {
    return Json.read(transport.get(path(id) + "/turns", queryOf(query)), TurnPage.class);
  }

  /**
   * Every event after the cursor, exactly once, across reconnections. 0 is the oldest that is kept.
   */
  public EventFeed follow(SessionId id, long after) {
    return new EventFeed(transport, id, after);
  }

  /**
   * Waits for a prompt's result, through any follow-ups. If the session stops first, the result is
   * {@code interrupted}.
   *
   * @param after a cursor from before the prompt was sent, such as the session's {@code lastSeq}
   *     then
   * @param listener hears each event meanwhile, and may answer what the agent asks
   */
  public TurnCompleted awaitResult(
      SessionId id, PromptId prompt, long after, Consumer<Received> listener) {
    PromptTracker tracker = new PromptTracker(prompt);
    try (EventFeed feed = follow(id, after)) {
      for (Optional<Received> next = feed.next(); next.isPresent(); next = feed.next()) {
        listener.accept(next.get());
        Event event = next.get().event();
        Optional<TurnCompleted> result = tracker.accept(event);
        if (result.isPresent()) {
          return wholeData(event) instanceof TurnCompleted whole ? whole : result.get();
        }
      }
    }
    return TurnCompleted.interrupted();
  }

  /** The event's whole data, fetched from its blob if the event holds only a preview. */
  public Payload wholeData(Event event) {
    Blob full = event.full();
    if (full == null) {
      return event.data();
    }
    return EventCodec.payload(event.type(), Json.read(download(full), JsonNode.class));
  }

  public byte[] download(Blob blob) {
    return transport.get("/v1/blobs/" + Transport.encode(blob.blob()), List.of());
  }

  /** Writes the blob to the file, and fails if it has another size than it claims. */
  public void download(Blob blob, Path file) {
    transport.download("/v1/blobs/" + Transport.encode(blob.blob()), file, blob.bytes());
  }

  public List<AgentView> agents() {
    return setup().agents(null);
  }

  public SetupClient setup() {
    return new SetupClient(transport);
  }

  public SecretsClient secrets() {
    return new SecretsClient(transport);
  }

  public ProjectsClient projects() {
    return new ProjectsClient(transport);
  }

  /** Makes a named instance, or replaces one with the same id. */
  public void createAgent(NewAgent instance) {
    transport.post("/v1/agents", instance);
  }

  public void removeAgent(String id) {
    transport.delete("/v1/agents/" + Transport.encode(id));
  }

  /** Stores bytes, so that a prompt can attach them. */
  public Blob upload(byte[] bytes, String contentType) {
    return Json.read(transport.post("/v1/blobs", bytes, contentType), Blob.class);
  }

  public List<WorkerView> workers() {
    return transport.get("/v1/workers", Workers.class).workers();
  }

  /** Returns once the worker takes no more sessions. Those that it has leave as their turns end. */
  public void drain(String worker) {
    transport.post(drainOf(worker), Map.of());
  }

  /** What a drain would leave with no worker. It changes nothing. */
  public DrainPreview previewDrain(String worker) {
    try {
      return transport.get(drainOf(worker), DrainPreview.class);
    } catch (DroverException e) {
      throw ifEarlierGateway(e, "say what a drain would do. Upgrade it.");
    }
  }

  /** Undoes a drain. Returns once the worker takes sessions again. */
  public void undrain(String worker) {
    try {
      transport.delete(drainOf(worker));
    } catch (DroverException e) {
      throw ifEarlierGateway(e, "undo a drain. Restart the worker, and it takes sessions again.");
    }
  }

  private static DroverException ifEarlierGateway(DroverException failure, String cannot) {
    return ErrorCode.METHOD_NOT_ALLOWED.matches(failure) || ErrorCode.NOT_FOUND.matches(failure)
        ? ErrorCode.UPGRADE_REQUIRED.exception(
            "The gateway runs an earlier release, which cannot " + cannot)
        : failure;
  }

  private static String drainOf(String worker) {
    return "/v1/workers/" + Transport.encode(worker) + "/drain";
  }

  /** A link that signs one browser in to the dashboard. */
  public Pairing pair() {
    return transport.post("/v1/pairings", Map.of(), Pairing.class);
  }

  /**
   * Sends one message of the Model Context Protocol, in any revision. The answer may be a JSON-RPC
   * error. A notification gets no answer.
   */
  public Optional<JsonNode> mcp(JsonNode message) {
    byte[] answer = transport.postMcp(message);
    return answer.length == 0 ? Optional.empty() : Optional.of(Json.read(answer, JsonNode.class));
  }

  /** Asks once whether the gateway is up and can serve. */
  public boolean isReady() {
    return transport.isReady();
  }

  private Receipt request(SessionId id, String route, Object body) {
    return transport.post(path(id) + route, body, Receipt.class);
  }

  private static String path(SessionId id) {
    return "/v1/sessions/" + id;
  }
}
