package dev.drover.agent.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.Ids;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Needs an engine, so it runs only with {@code -Ddrover.engine=docker} or {@code podman}. */
@EnabledIfSystemProperty(named = "drover.engine", matches = ".+")
class RealContainerTest extends SandboxContract {
  @Override
  Sandbox newSandbox(boolean network, List<Path> mounts, boolean proxied) {
    SandboxOptions options =
        new SandboxOptions(
            network,
            mounts,
            System.getProperty("drover.engine"),
            System.getProperty("drover.baseImage"),
            List.of(),
            proxied);
    return Sandboxes.of(Sandbox.Kind.CONTAINER, options, engine, owner, System.getenv());
  }

  @Test
  void theOwnersNextSandboxRemovesWhatWasLeftRunning() {
    String word = Ids.random();
    Run run = new Run(sh("echo ready; sleep 600; : $1", word)).ready();

    use(false, List.of());

    run.child.gone().join();
    assertThat(anyProcessMentions(word)).isFalse();
  }
}
