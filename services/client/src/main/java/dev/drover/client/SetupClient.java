package dev.drover.client;

import dev.drover.model.api.AgentView;
import dev.drover.model.api.InstallRequest;
import dev.drover.model.api.Installation;
import dev.drover.model.api.Login;
import dev.drover.model.api.NewLogin;
import dev.drover.model.api.Onboarding;
import dev.drover.model.api.RegistryPage;
import dev.drover.model.json.Json;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gets agents ready. Where a worker may be named, none means all. */
public final class SetupClient {
  private record Agents(List<AgentView> agents) {}

  private final Transport transport;

  SetupClient(Transport transport) {
    this.transport = transport;
  }

  /** With a project, as they were probed inside it. */
  public List<AgentView> agents(@Nullable String project) {
    return transport.get("/v1/agents", Agents.class, "project", project).agents();
  }

  /** Returns once its CLI has been asked again. */
  public AgentView refresh(String agent, @Nullable String project) {
    return transport.post(
        path(agent, "refresh"), Json.object().put("project", project), AgentView.class);
  }

  public RegistryPage search(String query) {
    return transport.get("/v1/registry", RegistryPage.class, "q", query);
  }

  /** Returns at once. Ask for the {@link #installation} until it is done. */
  public Installation install(String agent, InstallRequest request) {
    return transport.post(path(agent, "install"), request, Installation.class);
  }

  /** Installs afresh, even if an install fits already. */
  public Installation update(String agent, InstallRequest request) {
    return transport.post(path(agent, "update"), request, Installation.class);
  }

  public Installation uninstall(String agent, @Nullable String worker) {
    return transport.post(
        path(agent, "uninstall"), Json.object().put("worker", worker), Installation.class);
  }

  public Installation installation(String agent, @Nullable String worker) {
    return transport.get(path(agent, "installation"), Installation.class, "worker", worker);
  }

  public Login login(String agent, NewLogin request) {
    return transport.post(path(agent, "login"), request, Login.class);
  }

  public Login loginStatus(String login) {
    return transport.get(loginPath(login), Login.class);
  }

  public Login loginInput(String login, String text) {
    return transport.post(loginPath(login), Map.of("input", text), Login.class);
  }

  public void cancelLogin(String login) {
    transport.delete(loginPath(login));
  }

  /** Deletes the agent's stored keys and credential files. */
  public void logout(String agent) {
    transport.post(path(agent, "logout"), Map.of());
  }

  /** Deletes the caller's own keys and credential files for the agent. */
  public void logoutPersonal(String agent) {
    transport.post(path(agent, "logout"), Map.of("personal", true));
  }

  public Onboarding onboarding() {
    return transport.get("/v1/onboarding", Onboarding.class);
  }

  private static String path(String agent, String route) {
    return "/v1/agents/" + Transport.encode(agent) + "/" + route;
  }

  private static String loginPath(String login) {
    return "/v1/logins/" + Transport.encode(login);
  }
}
