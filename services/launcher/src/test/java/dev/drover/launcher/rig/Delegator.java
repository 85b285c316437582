package dev.drover.launcher.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.api.NewSession;
import dev.drover.model.event.Delegation;
import dev.drover.platform.disk.Disk;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A session that may delegate, whose agent is a shell. It hands its token to the test, which then
 * acts as that agent would.
 *
 * @param agent the gateway, as the session's agent sees it
 */
public record Delegator(Watched session, Server agent) {
  /** Its entry under {@code agents} in drover.yaml. */
  public static final String AGENT = "shell: {protocol: lines, command: [sh]}";

  public static final NewSession USUAL = NewSession.of("shell").withDelegation(Delegation.USUAL);

  public static Delegator start(Machine machine, Server owner, NewSession asked) {
    Watched session = owner.start(asked);
    Path file = machine.home.resolve(session.id + ".token");
    session.prompt(handOver(file));
    return new Delegator(session, owner.with(tokenIn(file)));
  }

  /** A shell command that leaves the token in a file, since events would redact it. */
  public static String handOver(Path file) {
    return "echo $DROVER_TOKEN >%1$s.new && mv %1$s.new %1$s".formatted(file);
  }

  public static String tokenIn(Path file) {
    Eventually.patiently().until(() -> Files.exists(file));
    return new String(Disk.read(file), UTF_8).strip();
  }
}
