package dev.drover.gateway.setup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.api.Status;
import dev.drover.gateway.control.WorkerMessenger;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.model.DroverException;
import dev.drover.model.api.AgentAbout;
import dev.drover.model.api.Login;
import dev.drover.model.api.NewLogin;
import dev.drover.model.api.NewSecret;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.secrets.Sealed;
import dev.drover.platform.settings.StoredSecret;
import dev.drover.platform.settings.StoredSettings;
import io.vertx.core.Future;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One flow for every way of signing in. A sign-in's id says all that a gateway needs, so any
 * gateway can take its next step.
 */
final class Logins {
  private static final String API_KEY = "api-key";
  private static final Set<String> ON_A_WORKER = Set.of("device-code", "paste-code");
  private static final int MAX_INPUT_CHARS = 8192;

  /**
   * What an id holds.
   *
   * @param mark random on a worker; for an API key, the version that was stored at the start
   * @param owner the caller, if the sign-in is personal. The id says only that it is.
   */
  private record Ticket(
      String agent, String mode, String mark, String worker, @Nullable String owner) {
    private static final String PERSONAL = "~";
    private static final Pattern FORM =
        Pattern.compile("([\\w-]{1,64})\\.([a-z-]+)\\.([0-9a-f]{1,24})\\.([\\w.-]{1,100})(~)?");

    static Ticket parse(String id, String caller) {
      Matcher parts = FORM.matcher(id);
      if (!parts.matches()) {
        throw notFound();
      }
      return new Ticket(
          parts.group(1),
          parts.group(2),
          parts.group(3),
          parts.group(4),
          parts.group(5) == null ? null : caller);
    }

    String id() {
      return String.join(".", agent, mode, mark, worker) + (owner == null ? "" : PERSONAL);
    }

    Login step(Login.State state, String message) {
      return new Login(id(), agent, mode, state, message, null, null);
    }
  }

  private final SettingsStore store;
  private final FleetDirectory directory;
  private final WorkerMessenger messenger;
  private final Secrets secrets;
  private final Keyring keys;

  Logins(
      SettingsStore store,
      FleetDirectory directory,
      WorkerMessenger messenger,
      Secrets secrets,
      Keyring keys) {
    this.store = store;
    this.directory = directory;
    this.messenger = messenger;
    this.secrets = secrets;
    this.keys = keys;
  }

  /** Whether the id is that of a sign-in for the whole cluster. */
  static boolean isForCluster(String id) {
    return Ticket.FORM.matcher(id).matches() && !id.endsWith(Ticket.PERSONAL);
  }

  Future<Login> begin(String id, NewLogin asked, Call call) {
    String owner = asked.personal() ? call.user() : null;
    if (owner != null) {
      directory.upgradeGate().admitTeams();
    }
    WorkerReport.AgentOffer agent = directory.known(id);
    AgentAbout about = agent.about();
    List<String> modes =
        Stream.concat(Stream.of(about.auth()), about.keys().stream().map(key -> API_KEY))
            .distinct()
            .toList();
    String mode = requireNonNullElse(asked.mode(), about.auth());
    if (!modes.contains(mode)) {
      throw Problem.invalid(
          "Agent '%s' signs in by: %s.".formatted(agent.id(), String.join(", ", modes)));
    }
    if (mode.equals(API_KEY) || ON_A_WORKER.contains(mode)) {
      // Before the user has done anything that could then not be stored.
      keys.primaryId();
    }
    return ON_A_WORKER.contains(mode)
        ? ask(
            new Ticket(agent.id(), mode, call.derivedId(), workerFor(agent, asked), owner),
            WorkerRequest.SignIn.Step.BEGIN,
            null)
        : store
            .latest()
            .compose(
                stored ->
                    state(
                        new Ticket(
                            agent.id(), mode, keyVersionOf(agent, owner, stored), "-", owner)));
  }

  Future<Login> state(String id, String caller) {
    return state(Ticket.parse(id, caller));
  }

  private Future<Login> state(Ticket ticket) {
    if (ON_A_WORKER.contains(ticket.mode())) {
      return ask(ticket, WorkerRequest.SignIn.Step.LOOK, null);
    }
    WorkerReport.AgentOffer agent = directory.known(ticket.agent());
    return switch (ticket.mode()) {
      case API_KEY ->
          store
              .latest()
              .map(
                  stored ->
                      keyVersionOf(agent, ticket.owner(), stored).equals(ticket.mark())
                          ? ticket.step(
                              Login.State.INPUT,
                              "Enter the API key, which is stored as " + keyOf(agent) + ".")
                          : ticket.step(Login.State.SUCCEEDED, "The key is stored."));
      case "none" ->
          Future.succeededFuture(
              ticket.step(Login.State.SUCCEEDED, "This agent needs no sign-in."));
      default ->
          Future.succeededFuture(
              ticket.step(Login.State.EXTERNAL, adviceFor(agent, ticket.owner() != null)));
    };
  }

  Future<Login> input(String id, String typed, String caller) {
    Ticket ticket = Ticket.parse(id, caller);
    String text = typed.strip();
    if (text.isEmpty()
        || text.length() > MAX_INPUT_CHARS
        || text.chars().anyMatch(Character::isISOControl)) {
      throw Problem.invalid(
          "'input' is one line of text, of at most " + MAX_INPUT_CHARS + " characters.");
    }
    if (ON_A_WORKER.contains(ticket.mode())) {
      return ask(ticket, WorkerRequest.SignIn.Step.LOOK, keys.seal(text.getBytes(UTF_8), id));
    }
    if (!ticket.mode().equals(API_KEY)) {
      throw ErrorCode.CONFLICT.exception("This sign-in is not waiting for input.");
    }
    NewSecret key = NewSecret.ofAgent(ticket.agent(), keyOf(directory.known(ticket.agent())), text);
    return secrets
        .set(ticket.owner() == null ? key : key.asPersonal(), caller)
        .compose(stored -> state(ticket));
  }

  Future<Status> cancel(String id, String caller) {
    Ticket ticket = Ticket.parse(id, caller);
    return (ON_A_WORKER.contains(ticket.mode())
            ? ask(ticket, WorkerRequest.SignIn.Step.CANCEL, null)
            : Future.succeededFuture())
        .map(new Status("cancelled"));
  }

  private Future<Login> ask(Ticket ticket, WorkerRequest.SignIn.Step step, @Nullable Sealed input) {
    Member worker =
        directory.live().stream()
            .filter(live -> live.id().equals(ticket.worker()))
            .filter(live -> ticket.owner() == null || live.takesPersonalCredentials())
            .findFirst()
            .orElseThrow(Logins::notFound);
    return messenger
        .ask(
            worker.incarnation(),
            new WorkerRequest.SignIn(ticket.id(), ticket.agent(), step, input, ticket.owner()))
        .map(answer -> Json.convert(answer, Login.class))
        .compose(
            login ->
                login.state() == Login.State.SUCCEEDED
                    ? store.latest().compose(store::takenUp).map(login)
                    : Future.succeededFuture(login));
  }

  private String workerFor(WorkerReport.AgentOffer agent, NewLogin asked) {
    String wanted = asked.worker();
    List<Member> withCli =
        (wanted == null ? directory.live() : List.of(directory.worker(wanted)))
            .stream()
                .filter(
                    worker ->
                        worker
                            .report()
                            .offer(agent.id())
                            .filter(offer -> offer.cli().found())
                            .isPresent())
                .toList();
    if (withCli.isEmpty()) {
      throw ErrorCode.AGENT_NOT_READY.exception(
          "A sign-in runs the agent's CLI, which no such worker has. Run: drover agents install "
              + agent.id());
    }
    List<Member> able =
        withCli.stream()
            .filter(worker -> !asked.personal() || worker.takesPersonalCredentials())
            .toList();
    if (able.isEmpty()) {
      throw ErrorCode.SANDBOX_UNAVAILABLE.exception(
          "A personal sign-in runs only on a worker of this release that has a sandbox, and none has this agent. Ask an admin to set a worker's sandbox.kind.");
    }
    return able.stream()
        .filter(worker -> worker.report().setup().keyIds().contains(keys.primaryId()))
        .findFirst()
        .orElseThrow(
            () ->
                ErrorCode.KEYSET_MISMATCH.exception(
                    "Worker %s could not store the sign-in. Restart it with this gateway's DROVER_KEYSET."
                        .formatted(able.get(0).id())))
        .id();
  }

  /** Changes when a key is stored. */
  private static String keyVersionOf(
      WorkerReport.AgentOffer agent, @Nullable String owner, StoredSettings stored) {
    return Long.toHexString(
        agent.about().keys().stream()
            .limit(1)
            .flatMap(
                key ->
                    stored
                        .secret(new StoredSecret.Name(agent.id(), null, false, key, owner, false))
                        .stream())
            .mapToLong(secret -> secret.setAt().toEpochMilli())
            .sum());
  }

  private static String keyOf(WorkerReport.AgentOffer agent) {
    return agent.about().keys().stream().findFirst().orElseThrow(Logins::notFound);
  }

  private static String adviceFor(WorkerReport.AgentOffer agent, boolean personal) {
    List<String> variables = agent.about().keys();
    return (personal
                ? "This agent has a set-up of its own, which Drover cannot run for you. Give it your key: drover agents env %s --personal --set %s"
                : "This agent has a set-up of its own. Run that as the worker's user, or give it a key: drover agents env %s --set %s")
            .formatted(agent.id(), variables.isEmpty() ? "NAME" : variables.get(0))
        + (variables.size() > 1
            ? " (it also reads " + String.join(", ", variables.subList(1, variables.size())) + ")"
            : "");
  }

  private static DroverException notFound() {
    return ErrorCode.LOGIN_NOT_FOUND.exception(
        "There is no such sign-in, or its worker is gone. Begin another.");
  }
}
