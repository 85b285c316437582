package dev.drover.gateway.setup;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.api.Abilities;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.Onboarding;
import dev.drover.model.api.Project;
import dev.drover.model.event.SessionOptions;
import dev.drover.model.internal.AgentFeature;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Records;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.SessionOwner;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Says whether the cluster is ready for work, and holds each new session against what is known of
 * its agent and its project.
 */
final class Readiness {
  private static final String ADVICE =
      "No coding agent is ready yet. Install one and sign it in, for example: drover agents install %1$s && drover agents login %1$s";

  private static final SessionOwner ROOT = new SessionOwner(Caller.ROOT.name(), null);

  private final SettingsStore store;
  private final FleetDirectory directory;
  private final Secrets secrets;
  private final Keyring keys;
  private final boolean required;

  Readiness(
      SettingsStore store,
      FleetDirectory directory,
      Secrets secrets,
      Keyring keys,
      boolean required) {
    this.store = store;
    this.directory = directory;
    this.secrets = secrets;
    this.keys = keys;
    this.required = required;
  }

  Onboarding onboarding(String user) {
    SessionOwner owner = new SessionOwner(user, null);
    List<String> usable = usableBy(owner);
    // Workers are measured against this gateway's keyset only if that is the right one.
    List<String> problems =
        new ArrayList<>(secrets.ownMismatch().map(List::of).orElseGet(secrets::mismatches));
    if (directory.live().isEmpty()) {
      problems.add(directory.whyNoWorkers());
    }
    directory.live().forEach(worker -> sandboxProblemOf(worker).ifPresent(problems::add));
    if (!directory.catalog().hasDiscovery()) {
      problems.add(
          "No discovery service is running, so the list of agents is not kept up to date. Start one with: drover discovery");
    }
    if (keys.keyIds().isEmpty()) {
      problems.add(Keyring.MISSING);
    }
    return new Onboarding(
        !usable.isEmpty(), usable, required, usable.isEmpty() ? advice(owner) : null, problems);
  }

  /** Returns the request with its project's defaults. */
  Future<NewSession> vet(NewSession asked) {
    if (required && isNobodyOnboarded()) {
      throw ErrorCode.ONBOARDING_REQUIRED.exception(advice(ROOT));
    }
    WorkerReport.AgentOffer agent = directory.known(asked.agent());
    String project = asked.project();
    if (!agent.about().scopes().contains(project == null ? "host" : "project")) {
      throw ErrorCode.WRONG_SCOPE.exception(
          (project == null
                  ? "Agent '%s' runs only in a project. Name one."
                  : "Agent '%s' does not run in a project. Leave that out.")
              .formatted(agent.id()));
    }
    // A setting may have changed a moment ago, and the catalog not yet show it.
    boolean current =
        directory.catalog().isProbed(agent.id(), project)
            && directory.catalog().isProbed(agent.id(), null);
    directory
        .catalog()
        .agent(agent.id(), project)
        .filter(view -> current && view.source().equals(AgentView.LIVE))
        .ifPresent(view -> check(asked, view));
    return project == null
        ? Future.succeededFuture(asked)
        : store.latest().map(stored -> within(stored.project(project), asked, agent));
  }

  private static Optional<String> sandboxProblemOf(Member worker) {
    WorkerReport.WorkerSetup setup = worker.report().setup();
    return setup.sandboxes().stream()
        .findFirst()
        .map(setup.brokenSandboxes()::get)
        .map(
            cause ->
                "Worker %s runs no agent, as its sandbox does not work. %s"
                    .formatted(worker.id(), cause));
  }

  /** If anyone has a key of their own, admission tells the others what they lack. */
  private boolean isNobodyOnboarded() {
    return usableBy(ROOT).isEmpty()
        && directory
            .offers()
            .allMatch(offer -> store.current().scopedSecretsOf(offer.id()).isEmpty());
  }

  private List<String> usableBy(SessionOwner owner) {
    return directory.live().stream()
        .flatMap(worker -> directory.offersFor(worker, owner, null))
        .filter(offer -> offer.problem() == null && !offer.isDemonstration())
        .map(WorkerReport.AgentOffer::id)
        .distinct()
        .toList();
  }

  /** About the agent that is nearest to being ready. */
  private String advice(SessionOwner owner) {
    if (directory.live().isEmpty() && directory.present().findAny().isPresent()) {
      return directory.whyNoWorkers();
    }
    if (!directory.live().isEmpty()
        && directory.live().stream().allMatch(worker -> sandboxProblemOf(worker).isPresent())) {
      return "No agent can run until a worker's sandbox works.";
    }
    return directory
        .offers()
        .filter(offer -> offer.about().install() != null)
        .map(WorkerReport.AgentOffer::id)
        .distinct()
        .map(agent -> directory.known(agent, owner, null))
        .min(WorkerReport.AgentOffer.READINESS)
        .map(
            offer ->
                (offer.cli().found() || offer.isBeingInstalled()) && offer.problem() != null
                    ? "No coding agent is ready yet. " + offer.problem()
                    : ADVICE.formatted(offer.id()))
        .orElse("No worker has joined. Start one with: drover worker");
  }

  private static void check(NewSession asked, AgentView agent) {
    Abilities known = agent.abilities();
    check(agent, "model", asked.model(), known.modelsClosed() ? known.models() : List.of());
    check(agent, "mode", asked.mode(), known.modes());
    check(agent, "reasoning", asked.reasoning(), known.reasoning());
  }

  private static void check(
      AgentView agent, String kind, @Nullable String wanted, List<Abilities.Option> options) {
    List<String> known = options.stream().map(Abilities.Option::id).toList();
    if (wanted != null
        && !known.isEmpty()
        && !known.contains(wanted)
        && options.stream().map(Abilities.Option::label).noneMatch(wanted::equalsIgnoreCase)) {
      throw new DroverException(
          "unknown_" + kind,
          "Agent '%s' has no %s '%s'. %sIt has: %s."
              .formatted(
                  agent.id(),
                  kind,
                  Text.oneLine(wanted, 100),
                  Text.nearest(wanted, known)
                      .map(near -> "Did you mean '" + near + "'? ")
                      .orElse(""),
                  Text.abbreviate(String.join(", ", known), 1500)));
    }
  }

  private static NewSession within(
      Project project, NewSession asked, WorkerReport.AgentOffer agent) {
    String sandbox = project.sandbox();
    if (sandbox != null
        && !sandbox.equals("host")
        && asked.sandbox() != null
        && !sandbox.equals(asked.sandbox())) {
      throw Problem.invalid(
          "The sessions of project '%s' run in the sandbox %s. Leave 'sandbox' out."
              .formatted(project.id(), sandbox));
    }
    Map<String, String> selector = new HashMap<>(asked.workerSelector());
    selector.putAll(project.workerSelector());
    NewSession filled = asked.withWorkerSelector(selector);
    if (agent.has(AgentFeature.TURNS)) {
      SessionOptions own = asked.options();
      SessionOptions options =
          own.toBuilder()
              .recovery(own.recovery() != null ? own.recovery() : project.recovery())
              .onFailure(own.onFailure() != null ? own.onFailure() : project.onFailure())
              .verify(own.verify() != null ? own.verify() : project.verify())
              .build();
      filled = Records.with(filled, "options", options);
    }
    filled = asked.sandbox() == null && sandbox != null ? filled.withSandbox(sandbox) : filled;
    return asked.workspace() == null && project.workspace() != null
        ? filled.withWorkspace(project.workspace())
        : filled;
  }
}
