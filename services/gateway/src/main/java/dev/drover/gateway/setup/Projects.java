package dev.drover.gateway.setup;

import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.api.Status;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.model.Ids;
import dev.drover.model.Text;
import dev.drover.model.api.Project;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.StoredProject;
import dev.drover.platform.settings.StoredRefresh;
import dev.drover.platform.settings.StoredSettings;
import io.vertx.core.Future;
import java.net.URL;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Saves and removes projects. */
final class Projects {
  private static final int MAX_PROJECTS = 500;
  private static final int MAX_BYTES = 512 * 1024;

  /** With no login or key, which would be stored as it is. */
  private static final Pattern URL =
      Pattern.compile("https?://[^\\s@/?]+(/[^\\s?]*)?(\\?(?!.*(?i:key|token|secret))\\S*)?");

  private final SettingsStore store;
  private final FleetDirectory directory;

  Projects(SettingsStore store, FleetDirectory directory) {
    this.store = store;
    this.directory = directory;
  }

  Future<List<Project>> list() {
    return store.latest().map(StoredSettings::projects);
  }

  Future<Project> get(String id) {
    return store.latest().map(stored -> stored.project(id));
  }

  /** One with the same id is replaced, and keeps its secrets. */
  Future<Project> save(Project asked) {
    check(asked);
    Project project = Records.with(asked, "allowHosts", HostLists.ofProject(asked.allowHosts()));
    if (!project.allowHosts().isEmpty()) {
      directory.upgradeGate().admitHosts();
    }
    Optional.ofNullable(project.workspace()).ifPresent(directory.upgradeGate()::admit);
    // A project may be made before any worker has joined, or before its agents are installed.
    if (project.recovery() != null && directory.offers().findAny().isPresent()) {
      project.recovery().fallback().forEach(fallback -> directory.known(fallback.agent()));
    }
    return store
        .latest()
        .compose(
            stored -> {
              if (stored.findProject(project.id()).isEmpty()
                  && stored.projects().size() >= MAX_PROJECTS) {
                throw ErrorCode.CONFLICT.exception(
                    "There are already " + MAX_PROJECTS + " projects. Remove one first.");
              }
              return stored.findProject(project.id()).equals(Optional.of(project))
                  ? Future.succeededFuture(stored)
                  : store.write(
                      List.of(new StoredProject(Setting.FORMAT, project, Ids.random())), List.of());
            })
        .map(project);
  }

  Future<Status> remove(String id) {
    return store
        .latest()
        .compose(
            stored ->
                store.delete(
                    Stream.of(
                            stored.keysOfSecrets(name -> id.equals(name.project())).stream(),
                            stored
                                .all(StoredRefresh.class)
                                .filter(refresh -> id.equals(refresh.project()))
                                .map(StoredRefresh::key),
                            Stream.of(StoredProject.keyOf(stored.project(id).id())))
                        .flatMap(keys -> keys)
                        .toList()));
  }

  static void check(Project project) {
    Fields.checkId("A project's id", project.id());
    if (Json.bytes(project).length > MAX_BYTES) {
      throw ErrorCode.TOO_LARGE.exception(
          "A project takes at most "
              + MAX_BYTES
              + " bytes, with its skills. Keep large files in its repository.");
    }
    Optional.ofNullable(project.workspace()).ifPresent(Fields::checkWorkspace);
    Fields.sandbox(project.sandbox());
    Fields.checkRecovery(project.recovery());
    Fields.checkVerify(project.verify());
    Fields.labels("workerSelector", project.workerSelector());
    Fields.checkSkills(project.skills());
    project.mcpServers().forEach(Projects::check);
  }

  private static void check(String name, Project.Mcp server) {
    boolean whole =
        server.url() == null
            ? !server.command().isEmpty()
                && !server.command().get(0).isBlank()
                && server.headers().isEmpty()
            : server.command().isEmpty() && server.env().isEmpty();
    if (!Fields.isName(name) || !whole) {
      throw Problem.invalid(
          "An MCP server is named with letters, digits, '-' and '_', and has a 'command' with its 'env', or a 'url' with its 'headers'.");
    }
    if (server.url() != null && !URL.matcher(server.url()).matches()) {
      throw Problem.invalid(
          "The URL of the MCP server '"
              + name
              + "' must be http or https, with no login or key in it. Put that in a header.");
    }
    server.command().forEach(word -> Fields.checkArgument("command", word));
    server.env().forEach(Fields::checkVariable);
    server
        .values()
        .forEach(
            (key, value) -> {
              if ((Text.namesASecret(key) || key.equalsIgnoreCase("Authorization"))
                  && !value.contains("${")) {
                throw Problem.invalid(
                    "%s of the MCP server '%s' looks like a secret, and would be stored as it is. Write ${NAME} there, and set NAME with 'drover projects env'."
                        .formatted(Text.oneLine(key, 64), name));
              }
            });
  }
}
