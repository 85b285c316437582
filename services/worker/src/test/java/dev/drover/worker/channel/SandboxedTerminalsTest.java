package dev.drover.worker.channel;

import dev.drover.agent.sandbox.Enclosure;
import dev.drover.agent.sandbox.Sandbox;
import dev.drover.agent.sandbox.SandboxOptions;
import dev.drover.agent.sandbox.Sandboxes;
import dev.drover.worker.workspace.git.Confinement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The same terminals, in the real bubblewrap. */
@Tag("tools")
@EnabledOnOs(OS.LINUX)
class SandboxedTerminalsTest extends TerminalsTest {
  @Override
  Confinement confinement() {
    Map<String, String> outside = System.getenv();
    return new Confinement(
        Sandboxes.of(Sandbox.Kind.BUBBLEWRAP, SandboxOptions.DEFAULT, engine, "test", outside),
        new Enclosure(List.of(workspace), List.of(), List.of()),
        outside,
        null);
  }
}
