package dev.drover.agent.sandbox;

import static dev.drover.agent.sandbox.Machine.program;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The contract for a worker that is not root, whoever runs the tests: bwrap starts as user 1000.
 */
@Tag("tools")
class UnprivilegedBubblewrapTest extends SandboxContract {
  @TempDir static Path programs;

  @BeforeAll
  static void wrapBubblewrap() throws IOException {
    program(
        programs.resolve("bwrap"),
        "#!/bin/sh\nPATH='%s' exec unshare --map-user=1000 --map-group=1000 bwrap \"$@\""
            .formatted(System.getenv("PATH")));
  }

  @Override
  Sandbox newSandbox(boolean network, List<Path> mounts, boolean proxied) {
    SandboxOptions options = new SandboxOptions(network, mounts, null, null, List.of(), proxied);
    Map<String, String> environment = Map.of("PATH", programs + ":" + System.getenv("PATH"));
    return Sandboxes.of(Sandbox.Kind.BUBBLEWRAP, options, engine, owner, environment);
  }

  @Test
  void theUserIsNotRoot() {
    assertThat(output(sh("id -u"))).isEqualTo("1000");
  }
}
