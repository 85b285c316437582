package dev.drover.launcher.commands;

import dev.drover.launcher.chat.Addressing;
import dev.drover.launcher.program.DurationConverter;
import dev.drover.model.event.OnFailure;
import dev.drover.model.event.Recovery;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What follows a limit, an outage or a failure, as flags. */
public final class RecoveryOptions {
  @Option(
      names = "--wait-for-limits",
      paramLabel = "TIME",
      converter = WaitConverter.class,
      description = "Wait out a provider's limit or outage, for at most this long, such as 6h.")
  private @Nullable Duration maxWait;

  @Option(
      names = "--fallback",
      paramLabel = "AGENT[:MODEL]",
      description =
          "An agent that takes over when a limit would outlast the wait. Repeat it for more, in order.")
  private List<String> fallback = new ArrayList<>();

  @Option(
      names = "--no-recovery",
      description =
          "Drop the wait and the fallbacks that the session has, or would get from its project.")
  private boolean cleared;

  @Option(
      names = "--on-failure",
      paramLabel = "POLICY",
      description =
          "continue, or park: hold the queue after a turn fails with no follow-up due, until 'drover resume'.")
  private @Nullable OnFailure onFailure;

  /** That recovery with the parts that are given, or null if none is. */
  public @Nullable Recovery over(@Nullable Recovery before) {
    if (maxWait == null && fallback.isEmpty() && !cleared) {
      return null;
    }
    Recovery kept = cleared || before == null ? Recovery.NONE : before;
    return new Recovery(
        maxWait != null ? maxWait : kept.maxWait(),
        fallback.isEmpty() ? kept.fallback() : fallback.stream().map(Addressing::choice).toList());
  }

  public @Nullable OnFailure onFailure() {
    return onFailure;
  }

  static final class WaitConverter extends DurationConverter {
    @Override
    protected String insteadOfZero() {
      return "To not wait at all, pass --no-recovery in its place, with any --fallback that should stay.";
    }
  }
}
