package dev.drover.launcher.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.platform.disk.Disk;
import java.nio.file.Path;

/** The mock CLI of the take-over example, as the agents {@code mock} and {@code understudy}. */
public final class Mock {
  public static final Path EXAMPLE = Machine.CHECKOUT.resolve("examples/takeover");

  private Mock() {}

  /** The example's drover.yaml, with further agents, and then further keys. */
  public static String configuration(String agents, String rest) {
    return new String(Disk.read(EXAMPLE.resolve("drover.yaml")), UTF_8)
            .replace("./mock-cli", "'" + EXAMPLE.resolve("mock-cli") + "'")
            .replace("prices:", agents.indent(2) + "prices:")
        + rest;
  }
}
