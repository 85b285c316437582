package dev.drover.client;

import dev.drover.model.api.Project;
import java.util.List;

/** Keeps projects. */
public final class ProjectsClient {
  private static final String PATH = "/v1/projects";

  private record Projects(List<Project> projects) {}

  private final Transport transport;

  ProjectsClient(Transport transport) {
    this.transport = transport;
  }

  public List<Project> list() {
    return transport.get(PATH, Projects.class).projects();
  }

  public Project get(String id) {
    return transport.get(path(id), Project.class);
  }

  /** Makes it, or replaces one with the same id. */
  public Project save(Project project) {
    return transport.post(PATH, project, Project.class);
  }

  /** Its secrets go too. */
  public void remove(String id) {
    transport.delete(path(id));
  }

  private static String path(String id) {
    return PATH + "/" + Transport.encode(id);
  }
}
