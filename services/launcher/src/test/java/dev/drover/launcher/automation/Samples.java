package dev.drover.launcher.automation;

import dev.drover.model.api.Automation;
import dev.drover.model.api.AutomationView;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

final class Samples {
  static final Instant NIGHT = Instant.parse("2027-01-04T01:30:00Z");

  private Samples() {}

  static AutomationView view(Automation automation, @Nullable String pausedReason) {
    return new AutomationView(
        automation, "ann", NIGHT, NIGHT, pausedReason, List.of(), null, null, null, 0, 0, null);
  }
}
