package dev.drover.agent.probe;

import dev.drover.model.DroverException;
import dev.drover.model.api.Abilities;

/** Finds out what one kind of CLI can do. It must call no model. */
@FunctionalInterface
public interface Probe {
  /**
   * Blocks. The processes that it starts are ended for it, when it returns or runs out of time.
   *
   * @throws DroverException if the CLI's answer is of no use
   */
  Abilities ask(Cli cli);
}
