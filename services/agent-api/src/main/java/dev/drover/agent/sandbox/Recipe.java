package dev.drover.agent.sandbox;

import static java.util.Objects.requireNonNullElse;

import dev.drover.agent.Distribution;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.internal.ErrorCode;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** How a container's image is made. Equal recipes name the same image. */
record Recipe(String dockerfile) {
  private static final String DEFAULT_BASE = "node:24-bookworm-slim";

  /** The user gets a name because ssh and Node refuse to work for one without. */
  private static final String TEMPLATE =
      """
      FROM %1$s
      USER root
      RUN apt-get update \\
       && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends %2$s \\
       && rm -rf /var/lib/apt/lists/*
      RUN getent passwd %3$s || useradd --no-log-init --uid %3$s drover
      ENTRYPOINT []
      """;

  /**
   * @throws DroverException if a name in the options would be read as something else
   */
  static Recipe of(SandboxOptions options, Set<Distribution.Manager> managers, String uid) {
    String base = requireNonNullElse(options.baseImage(), DEFAULT_BASE);
    check(base, "\\w[\\w.:/@-]*", "an image", "baseImage");
    options
        .packages()
        .forEach(name -> check(name, "[a-z0-9][\\w.+:=~-]*", "a Debian package", "packages"));

    SortedSet<String> packages = new TreeSet<>(options.packages());
    packages.addAll(List.of("ca-certificates", "git", "git-lfs", Relay.PROGRAM));
    if (managers.contains(Distribution.Manager.PIP)) {
      packages.addAll(List.of("python3", "python3-venv"));
    }
    return new Recipe(TEMPLATE.formatted(base, String.join(" ", packages), uid));
  }

  String image() {
    return "drover-sandbox:" + Ids.digest(dockerfile);
  }

  private static void check(String name, String pattern, String what, String setting) {
    if (!name.matches(pattern)) {
      throw ErrorCode.INVALID_SANDBOX.exception(
          "'%s' is not the name of %s. Correct sandbox.%s.".formatted(name, what, setting));
    }
  }
}
