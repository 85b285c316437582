package dev.drover.worker.provision;

import dev.drover.agent.sandbox.Sandbox;
import org.jspecify.annotations.Nullable;

/** Which kind of sandbox a use gets, and that sandbox. Thread-safe. */
public interface SandboxSource {
  /** A session can ask for more than the host, and never for less than the worker's own. */
  Sandbox.Kind choose(@Nullable String asked);

  /** Blocks until it is ready. */
  Sandbox prepared(Sandbox.Kind kind);
}
