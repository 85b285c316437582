package dev.drover.launcher.commands;

import dev.drover.client.DroverClient;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.OnLost;
import dev.drover.model.event.SessionOptions;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The fields of a new session as flags, but for its workspace, budget and delegation. */
public final class SettingOptions {
  @Mixin private StartOptions start = new StartOptions();

  @Option(
      names = "--approvals",
      paramLabel = "POLICY",
      description =
          "ask, allow, deny, or one of 'drover policies'. By default, a request is denied if nobody is there to answer it.")
  private @Nullable String approvals;

  @Option(
      names = "--approval-timeout",
      paramLabel = "TIME",
      description = "Deny a request that nobody has answered after this long, such as 2h.")
  private @Nullable Duration approvalTimeout;

  @Option(
      names = "--team",
      paramLabel = "ID",
      description = "Which of your teams pays, if you are in several.")
  private @Nullable String team;

  @Option(names = "--mode", paramLabel = "NAME", description = "The agent's mode.")
  private @Nullable String mode;

  @Option(names = "--reasoning", paramLabel = "LEVEL", description = "How hard the model thinks.")
  private @Nullable String reasoning;

  @Option(names = "--title", paramLabel = "TEXT", description = "The session's name in lists.")
  private @Nullable String title;

  @Option(
      names = "--label",
      paramLabel = "KEY=VALUE",
      description = "Metadata to find the session by.")
  private Map<String, String> labels = new HashMap<>();

  @Option(
      names = "--on-lost",
      paramLabel = "POLICY",
      description =
          "wait, or continue: send a follow-up prompt after a turn is lost with its worker.")
  private @Nullable OnLost onLost;

  @Mixin private CheckOptions verify = new CheckOptions();

  @Mixin private RecoveryOptions recovery = new RecoveryOptions();

  @Mixin private Attachments attachments = new Attachments();

  boolean namesApprovals() {
    return approvals != null;
  }

  public @Nullable String project() {
    return start.project();
  }

  /** Fails on a mistake in the flags, before anything is started. */
  public void check() {
    recovery.over(null);
    verify.check(start.project());
  }

  /** One with no prompt. It uploads the attachments. */
  public NewSession session(String agent, DroverClient client) {
    return new NewSession(
        agent,
        null,
        false,
        attachments.upload(client),
        null,
        start.model(),
        mode,
        approvals,
        title,
        labels,
        start.selector(),
        onLost,
        reasoning,
        start.project(),
        start.sandbox(),
        SessionOptions.builder()
            .team(team)
            .approvalTimeout(approvalTimeout)
            .recovery(recovery.over(null))
            .onFailure(recovery.onFailure())
            .verify(verify.in(start.project(), client))
            .build());
  }
}
