package dev.drover.modules.acp;

import dev.drover.model.Text;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The reasons for denials that the model has yet to hear. ACP's answer to a request has no place
 * for one, so they travel in a prompt.
 */
final class Denials {
  private static final int MAX_REASONS = 50;
  private static final int SUBJECT_CHARS = 200;

  private final List<String> untold = new ArrayList<>();

  /** Past the bound, the oldest reason gives way. */
  void add(String subject, @Nullable String reason) {
    if (reason == null || reason.isBlank()) {
      return;
    }
    untold.add(
        "Your request `%s` was denied, with this reason: %s"
            .formatted(Text.oneLine(subject, SUBJECT_CHARS).replace('`', '\''), reason));
    if (untold.size() > MAX_REASONS) {
      untold.remove(0);
    }
  }

  boolean isEmpty() {
    return untold.isEmpty();
  }

  /** Puts the reasons before a prompt's text. A command must come first, so they wait then. */
  String tellBefore(String text) {
    if (untold.isEmpty() || text.startsWith("/")) {
      return text;
    }
    String told = String.join("\n", untold) + "\n\n" + text;
    untold.clear();
    return told;
  }
}
