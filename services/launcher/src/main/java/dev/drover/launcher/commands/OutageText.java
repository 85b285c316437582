package dev.drover.launcher.commands;

import dev.drover.model.api.Outage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An outage as lines for a terminal. */
final class OutageText {
  private OutageText() {}

  /** {@code lostTurn} is the name of the turn that it cut. */
  static List<String> of(Outage outage, @Nullable String lostTurn) {
    List<String> lines = new ArrayList<>();
    Instant heard = outage.lastHeard();
    lines.add("Worker %s was lost, in epoch %d.".formatted(outage.worker(), outage.epoch()));
    if (heard == null) {
      lines.add(row("Last heard", "not recorded"));
    } else if (outage.heartbeatKnown()) {
      lines.add(row("Last heard", heard.toString()));
    } else {
      lines.add(
          row(
              "Last event",
              heard + " (its heartbeats were not recorded, so it may have lived longer)"));
    }
    lines.add(row("Noticed", since(outage, outage.noticed())));
    if (outage.prompted() != null) {
      lines.add(row("Next prompt", outage.prompted().toString()));
    }
    Instant working = outage.workingAgain();
    lines.add(
        row(
            "Working again",
            working == null
                ? "nothing has run since"
                : since(outage, working) + ", on " + outage.workingOn()));
    if (lostTurn != null) {
      lines.add(row("Lost turn", lostTurn));
    }
    return lines;
  }

  private static String since(Outage outage, Instant time) {
    return outage.lastHeard() == null
        ? time.toString()
        : "%s, %s after %s"
            .formatted(
                time,
                length(Duration.between(outage.lastHeard(), time)),
                outage.heartbeatKnown() ? "it was last heard" : "that event");
  }

  private static String length(Duration time) {
    if (time.toSeconds() < 1) {
      return Math.max(0, time.toMillis()) + " ms";
    }
    if (time.toMinutes() < 1) {
      return time.toSeconds() + " s";
    }
    return time.toHours() < 1
        ? time.toMinutes() + " min " + time.toSecondsPart() + " s"
        : time.toHours() + " h " + time.toMinutesPart() + " min";
  }

  private static String row(String name, String value) {
    return "  %-14s %s".formatted(name, value);
  }
}
