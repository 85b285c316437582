package dev.drover.launcher.automation;

import dev.drover.model.api.Automation;
import dev.drover.model.api.AutomationView;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What saving a definition does to the automation with its id. */
enum Change {
  CREATED,
  CHANGED,
  UNCHANGED;

  /** A definition that says nothing of {@code paused} leaves that as it is. */
  static Change of(@Nullable AutomationView stored, Automation wanted) {
    if (stored == null) {
      return CREATED;
    }
    boolean pausesOrResumes =
        wanted.paused() != null && wanted.paused() != AutomationText.isPaused(stored);
    return pausesOrResumes || !wanted.withPaused(null).equals(stored.automation().withPaused(null))
        ? CHANGED
        : UNCHANGED;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
