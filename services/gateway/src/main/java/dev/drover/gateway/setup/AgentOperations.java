package dev.drover.gateway.setup;

import static dev.drover.gateway.api.Operation.Trait.FOR_AGENTS;
import static dev.drover.gateway.api.Operation.Trait.HAS_PERSONAL_FORM;
import static dev.drover.gateway.api.Operation.Trait.IGNORES_UNKNOWN_FIELDS;
import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.drover.gateway.api.NoFields;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Right;
import dev.drover.gateway.api.Status;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.InstallRequest;
import dev.drover.model.api.Installation;
import dev.drover.model.api.Login;
import dev.drover.model.api.NewAgent;
import dev.drover.model.api.NewLogin;
import dev.drover.model.api.Onboarding;
import dev.drover.model.api.RegistryPage;
import dev.drover.platform.settings.StoredInstall;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Agents. List and install agents, and sign them in. Each of these requests can be repeated safely.
 */
public final class AgentOperations {
  /**
   * Asks for the catalog.
   *
   * @param project shows each agent as it was probed in this project
   */
  public record AgentQuery(@Nullable String project) {}

  /** The agents, in the catalog's order. */
  public record AgentList(List<AgentView> agents) {}

  record OneAgent(String agent) {}

  /**
   * Names an agent to probe.
   *
   * @param project by default, the agent everywhere
   */
  record AgentInProject(String agent, @Nullable String project) {}

  /**
   * Names an agent's install.
   *
   * @param worker by default all
   */
  record AgentOnWorker(String agent, @Nullable String worker) {}

  record Install(String agent, @JsonUnwrapped InstallRequest install) {}

  record BeginLogin(String agent, @JsonUnwrapped NewLogin login) {}

  /**
   * Names an agent to sign out.
   *
   * @param personal deletes the caller's own keys and sign-in, and not the cluster's
   */
  record Logout(String agent, boolean personal) {}

  record OneLogin(String login) {}

  /** What the user typed, which is a secret. */
  record LoginInput(String login, String input) {
    @Override
    public String toString() {
      return login;
    }
  }

  /**
   * A search of the registry.
   *
   * @param q words that an entry must all have
   */
  record RegistryQuery(@Nullable String q) {}

  /** Readiness and {@code credentials} are shown as they apply to the caller. */
  public static final Operation<AgentQuery, AgentList> AGENTS =
      Operation.get("agents", "/v1/agents", AgentQuery.class, AgentList.class)
          .summary("List agents, in catalog order")
          .needs(Right.SIGNED_IN)
          .traits(FOR_AGENTS)
          .handledBy(
              Instances.class,
              (instances, in, call) ->
                  instances.list(in.project(), call.user()).map(AgentList::new));

  public static final Operation<NoFields, AgentList> WATCH_AGENTS =
      Operation.stream("watchAgents", NoFields.class, AgentList.class)
          .summary("List agents, and then send the list whenever it changes")
          .needs(Right.SIGNED_IN)
          .handledBy(
              FleetDirectory.class,
              (directory, in, call) ->
                  succeededFuture(new AgentList(directory.catalog().agentsFor(call.user(), null))));

  static final Operation<NewAgent, NewAgent> CREATE_AGENT =
      Operation.post("createAgent", "/v1/agents", NewAgent.class, NewAgent.class)
          .summary("Make or replace a named instance")
          .needs(Right.CHANGE_CLUSTER)
          .status(201)
          .auditing("id")
          .handledBy(Instances.class, (instances, in, call) -> instances.create(in));

  static final Operation<OneAgent, Status> REMOVE_AGENT =
      Operation.delete("removeAgent", "/v1/agents/{agent}", OneAgent.class, Status.class)
          .summary("Remove a named instance")
          .needs(Right.CHANGE_CLUSTER)
          .traits(IGNORES_UNKNOWN_FIELDS)
          .auditing("agent")
          .handledBy(Instances.class, (instances, in, call) -> instances.remove(in.agent()));

  /** If the probe has not answered after 20 s, the request fails with {@code probe_pending}. */
  static final Operation<AgentInProject, AgentView> REFRESH_AGENT =
      Operation.post(
              "refreshAgent", "/v1/agents/{agent}/refresh", AgentInProject.class, AgentView.class)
          .summary("Ask an agent's CLI again what it can do, and wait for the answer")
          .needs(Right.CHANGE_CLUSTER)
          .auditing("agent", "project")
          .handledBy(
              Refreshes.class,
              (refreshes, in, call) -> refreshes.refresh(in.agent(), in.project()));

  /** Poll the agent's installation until it is {@code done}. */
  static final Operation<Install, Installation> INSTALL_AGENT =
      Operation.post(
              "installAgent", "/v1/agents/{agent}/install", Install.class, Installation.class)
          .summary("Install an agent, unless a suitable version is installed")
          .needs(Right.CHANGE_CLUSTER)
          .status(202)
          .auditing("agent", "worker")
          .handledBy(
              Installations.class,
              (installations, in, call) ->
                  installations.install(
                      in.agent(), StoredInstall.DesiredState.PRESENT, in.install(), call));

  static final Operation<Install, Installation> UPDATE_AGENT =
      Operation.post("updateAgent", "/v1/agents/{agent}/update", Install.class, Installation.class)
          .summary("Install an agent again, at the latest or a given version")
          .needs(Right.CHANGE_CLUSTER)
          .status(202)
          .auditing("agent", "worker")
          .handledBy(
              Installations.class,
              (installations, in, call) ->
                  installations.install(
                      in.agent(), StoredInstall.DesiredState.FRESH, in.install(), call));

  static final Operation<AgentOnWorker, Installation> UNINSTALL_AGENT =
      Operation.post(
              "uninstallAgent",
              "/v1/agents/{agent}/uninstall",
              AgentOnWorker.class,
              Installation.class)
          .summary("Remove Drover's install of an agent")
          .needs(Right.CHANGE_CLUSTER)
          .status(202)
          .auditing("agent", "worker")
          .handledBy(
              Installations.class,
              (installations, in, call) -> installations.uninstall(in.agent(), in.worker(), call));

  static final Operation<AgentOnWorker, Installation> INSTALLATION =
      Operation.get(
              "installation",
              "/v1/agents/{agent}/installation",
              AgentOnWorker.class,
              Installation.class)
          .summary("See how far the workers are with an agent's install")
          .needs(Right.SIGNED_IN)
          .rpc("GetInstallation")
          .handledBy(
              Installations.class,
              (installations, in, call) -> installations.state(in.agent(), in.worker()));

  /**
   * Every mode of sign-in has the same flow. Show the reply's {@code message}, {@code url} and
   * {@code code}. While its {@code state} is {@code waiting}, poll the sign-in. On {@code input},
   * send what the user types. The sign-in ends as {@code succeeded}, {@code failed} or {@code
   * external}. With {@code personal}, this concerns the caller's own credentials. Without it, the
   * right is {@code change_cluster}.
   */
  static final Operation<BeginLogin, Login> LOGIN =
      Operation.post("login", "/v1/agents/{agent}/login", BeginLogin.class, Login.class)
          .summary("Begin a sign-in")
          .needs(Right.MANAGE_OWN_CREDENTIALS)
          .needsWhen(in -> !in.login().personal(), Right.CHANGE_CLUSTER)
          .traits(HAS_PERSONAL_FORM)
          .status(201)
          .auditing("agent", "worker", "personal")
          .rpc("BeginLogin")
          .handledBy(
              Logins.class, (logins, in, call) -> logins.begin(in.agent(), in.login(), call));

  /**
   * With {@code personal}, this concerns the caller's own credentials. Without it, the right is
   * {@code change_cluster}.
   */
  static final Operation<Logout, Status> LOGOUT =
      Operation.post("logout", "/v1/agents/{agent}/logout", Logout.class, Status.class)
          .summary("Delete an agent's stored keys and credential files")
          .needs(Right.MANAGE_OWN_CREDENTIALS)
          .needsWhen(in -> !in.personal(), Right.CHANGE_CLUSTER)
          .traits(HAS_PERSONAL_FORM, IGNORES_UNKNOWN_FIELDS)
          .auditing("agent", "personal")
          .handledBy(
              Secrets.class,
              (secrets, in, call) ->
                  secrets.signOut(in.agent(), in.personal() ? call.user() : null));

  /** A sign-in for the whole cluster needs the right {@code inspect_cluster}. */
  static final Operation<OneLogin, Login> LOGIN_STATUS =
      Operation.get("loginStatus", "/v1/logins/{login}", OneLogin.class, Login.class)
          .summary("Get a sign-in's current step")
          .needs(Right.WORK)
          .needsWhen(in -> Logins.isForCluster(in.login()), Right.INSPECT_CLUSTER)
          .traits(IGNORES_UNKNOWN_FIELDS)
          .handledBy(Logins.class, (logins, in, call) -> logins.state(in.login(), call.user()));

  /** A sign-in for the whole cluster needs the right {@code change_cluster}. */
  static final Operation<LoginInput, Login> LOGIN_INPUT =
      Operation.post("loginInput", "/v1/logins/{login}", LoginInput.class, Login.class)
          .summary("Send a key or a pasted code")
          .needs(Right.MANAGE_OWN_CREDENTIALS)
          .needsWhen(in -> Logins.isForCluster(in.login()), Right.CHANGE_CLUSTER)
          .auditing("agent")
          .handledBy(
              Logins.class,
              (logins, in, call) -> logins.input(in.login(), in.input(), call.user()));

  /** A sign-in for the whole cluster needs the right {@code change_cluster}. */
  static final Operation<OneLogin, Status> CANCEL_LOGIN =
      Operation.delete("cancelLogin", "/v1/logins/{login}", OneLogin.class, Status.class)
          .summary("Cancel a sign-in")
          .needs(Right.MANAGE_OWN_CREDENTIALS)
          .needsWhen(in -> Logins.isForCluster(in.login()), Right.CHANGE_CLUSTER)
          .traits(IGNORES_UNKNOWN_FIELDS)
          .handledBy(Logins.class, (logins, in, call) -> logins.cancel(in.login(), call.user()));

  static final Operation<RegistryQuery, RegistryPage> REGISTRY =
      Operation.get("registry", "/v1/registry", RegistryQuery.class, RegistryPage.class)
          .summary("Search the agents that can be installed")
          .needs(Right.INSPECT_CLUSTER)
          .handledBy(
              Registry.class,
              (registry, in, call) -> registry.search(requireNonNullElse(in.q(), "")));

  static final Operation<NoFields, Onboarding> ONBOARDING =
      Operation.get("onboarding", "/v1/onboarding", NoFields.class, Onboarding.class)
          .summary("See whether any agent is usable")
          .needs(Right.SIGNED_IN)
          .traits(IGNORES_UNKNOWN_FIELDS)
          .rpc("GetOnboarding")
          .handledBy(
              Readiness.class,
              (readiness, in, call) -> succeededFuture(readiness.onboarding(call.user())));

  private AgentOperations() {}
}
