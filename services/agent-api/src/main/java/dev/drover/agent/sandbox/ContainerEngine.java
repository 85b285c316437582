package dev.drover.agent.sandbox;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Docker or Podman as installed here, and the options in which they differ.
 *
 * @param uid the service's, as is {@code gid}
 */
record ContainerEngine(String program, boolean podman, boolean rootless, String uid, String gid) {

  /**
   * @throws DroverException if there is none, or it does not answer
   */
  static ContainerEngine find(@Nullable String chosen, Tools tools) {
    List<String> names = chosen != null ? List.of(chosen) : List.of("docker", "podman");
    String program =
        names.stream()
            .flatMap(name -> tools.find(name).stream())
            .findFirst()
            .orElseThrow(
                () ->
                    ErrorCode.SANDBOX_UNAVAILABLE.exception(
                        "A container needs %s on the service's PATH. Install it, or set sandbox.engine."
                            .formatted(String.join(" or ", names))));
    // Podman is often installed under the name docker.
    boolean podman = tools.run(program, "--version").output().startsWith("podman");
    String question = podman ? "rootless={{.Host.Security.Rootless}}" : "{{.SecurityOptions}}";
    Tools.Result info = tools.run(program, "info", "--format", question);
    if (!info.exit().succeeded()) {
      throw ErrorCode.SANDBOX_UNAVAILABLE.exception(
          "%s does not answer (%s). Start it and let this user use it, or set sandbox.engine."
              .formatted(program, info.complaint()));
    }
    boolean rootless = info.output().contains(podman ? "rootless=true" : "name=rootless");
    return new ContainerEngine(
        program, podman, rootless, tools.run("id", "-u").output(), tools.run("id", "-g").output());
  }

  /** The options that make a container's files the service's own. */
  List<String> user() {
    String user = "--user=" + uid + ":" + gid;
    if (!rootless) {
      return List.of(user);
    }
    // Rootless Docker maps only the container's root to the service's user.
    return podman ? List.of(user, "--userns=keep-id") : List.of("--user=0:0");
  }

  /** The option that puts {@code real} at {@code inside}, or covers it there. */
  String mount(Path real, Path inside, View.Access access) {
    String target = field("target", inside);
    if (access == View.Access.HIDDEN && Files.isDirectory(real)) {
      // Podman would fill the cover with a copy of what it covers.
      return "--mount=type=tmpfs," + target + (podman ? ",notmpcopyup" : "");
    }
    String source = field("source", access == View.Access.HIDDEN ? Path.of("/dev/null") : real);
    return "--mount=type=bind,%s,%s%s"
        .formatted(source, target, access == View.Access.WRITE ? "" : ",readonly");
  }

  List<String> removal(List<String> containers) {
    // Podman would first wait ten seconds for each to stop, and keep one whose network is in use.
    Stream<String> command =
        podman
            ? Stream.of(program, "rm", "--force", "--time=0", "--depend")
            : Stream.of(program, "rm", "--force");
    return Stream.concat(command, containers.stream()).toList();
  }

  /** Both engines read a mount as a line of CSV. */
  private static String field(String name, Path path) {
    return "\"" + name + "=" + path.toString().replace("\"", "\"\"") + "\"";
  }
}
