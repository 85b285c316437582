package dev.drover.worker.limits;

import dev.drover.agent.process.Launch;
import dev.drover.agent.process.Restraint;
import dev.drover.model.SessionId;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Holds one epoch of a session to its limits. When it passes one, the guard tells its listener, and
 * then kills every process of the session. Thread-safe.
 */
public interface SessionGuard {
  /** For a worker with no limits. */
  SessionGuard NONE =
      new SessionGuard() {
        @Override
        public void begin() {}

        @Override
        public Restraint restraint() {
          return Restraint.NONE;
        }

        @Override
        public void check() {}

        @Override
        public void close() {}
      };

  /** Makes the guards of a worker's sessions. */
  interface Factory extends AutoCloseable {
    Factory NONE = (session, files, listener) -> SessionGuard.NONE;

    /** Does no I/O. {@code files} may block, and {@code listener} must not. */
    SessionGuard open(SessionId session, Supplier<SessionFiles> files, Consumer<Breach> listener);

    @Override
    default void close() {}
  }

  /** Blocks. Comes before each turn and each set-up command, once the workspace exists. */
  void begin();

  /** What makes a launch one of the session's. */
  Restraint restraint();

  /** The same launch, as one of the session's. */
  default Launch restrain(Launch launch) {
    return launch.under(restraint());
  }

  /**
   * Blocks. Comes after each turn and each set-up command. When it returns, the listener has heard
   * of any limit that they passed.
   */
  void check();

  /** Blocks. Kills what is left of the session. */
  void close();
}
