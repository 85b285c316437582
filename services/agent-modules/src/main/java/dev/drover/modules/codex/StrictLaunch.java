package dev.drover.modules.codex;

import dev.drover.agent.process.Launch;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Starts Codex with its workspace marked as untrusted, so that it loads nothing from {@code .codex}
 * there. Left alone, it trusts any directory in which a thread may write.
 */
final class StrictLaunch {
  /** Codex does not load an untrusted directory's instructions either. */
  private static final String INSTRUCTIONS =
      "If the working directory has an AGENTS.md, read it before you begin, and follow it.";

  private StrictLaunch() {}

  /** A string in JSON is also one in TOML. */
  static Launch of(Launch launch) {
    // Each directory up to the repository's root can have settings, and a trust of its own.
    String untrusted =
        Stream.of(launch.directory(), realPathOf(launch.directory()))
            .flatMap(directory -> Stream.iterate(directory, Objects::nonNull, Path::getParent))
            .distinct()
            .map(directory -> Json.text(directory.toString()) + "={trust_level=\"untrusted\"}")
            .collect(Collectors.joining(",", "{", "}"));
    return launch.withArguments(
        List.of(
            "--config=projects=" + untrusted,
            "--config=developer_instructions=" + Json.text(INSTRUCTIONS)));
  }

  private static Path realPathOf(Path directory) {
    try {
      return directory.toRealPath();
    } catch (IOException e) {
      throw ErrorCode.AGENT_ERROR.exception(
          "Codex cannot start, as its workspace %s cannot be read.".formatted(directory));
    }
  }
}
