package dev.drover.gateway.workspace;

import dev.drover.model.Text;
import dev.drover.model.api.RebaseResult;
import dev.drover.model.json.Json;
import java.util.stream.Collectors;

/** The prompt that hands a rebase's conflicts to the agent. */
final class ConflictPrompt {
  private static final int NAME_CHARS = 300;

  private ConflictPrompt() {}

  /** A repository chooses the names in it, so each stays on one line, and in quotes. */
  static String of(RebaseResult rebase) {
    return """
        Your work was rebased onto %s, and these files have conflicts%s:

        %s

        Edit each file until it has no conflict marker, and keep what both sides meant to do. A file whose name ends in .drover-conflict explains itself. Then check that the code still works with what came in.

        No git operation is in progress. Do not commit, stash, reset or rebase: when no marker is left, Drover puts your earlier commits back on top of the new base."""
        .formatted(
            quoted(rebase.onto()),
            rebase.conflicts().size() < RebaseResult.MAX_CONFLICTS ? "" : ", as others may",
            rebase.conflicts().stream()
                .map(path -> "- " + quoted(path))
                .collect(Collectors.joining("\n")));
  }

  private static String quoted(String name) {
    return Json.text(Text.oneLine(name, NAME_CHARS));
  }
}
