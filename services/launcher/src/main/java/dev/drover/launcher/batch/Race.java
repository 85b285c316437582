package dev.drover.launcher.batch;

import dev.drover.launcher.program.UsageException;
import dev.drover.model.DroverException;
import dev.drover.model.api.BatchItem;
import dev.drover.model.api.BatchView;
import dev.drover.model.internal.ErrorCode;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A batch in which several agents do one piece of work. */
record Race(BatchView batch) {
  static Optional<Race> of(BatchView batch) {
    return batch.agents().size() > 1 && batch.agents().size() == batch.counts().total()
        ? Optional.of(new Race(batch))
        : Optional.empty();
  }

  /** The first in the ranking, unless there is none yet, or it has not succeeded. */
  Optional<BatchItem> winner() {
    return batch.items().stream()
        .filter(item -> Objects.equals(item.rank(), 1))
        .filter(item -> item.status() == BatchItem.Status.SUCCEEDED)
        .findFirst();
  }

  /** The agent as it was entered. The item's own may be a fallback. */
  String entrant(BatchItem item) {
    return batch.agents().get(item.index());
  }

  /** The item of the named agent, whatever came of it; with no name, the winner. */
  BatchItem toKeep(@Nullable String agent) {
    if (agent == null) {
      return winner().orElseThrow(this::noWinner);
    }
    BatchItem item = named(agent);
    if (!item.status().isFinal()) {
      throw ErrorCode.CONFLICT.exception(
          "%s has not ended. Wait with: drover batches show %s --wait"
              .formatted(entrant(item), batch.id()));
    }
    if (item.task() == null) {
      throw ErrorCode.CONFLICT.exception(entrant(item) + " never started, so it has no work.");
    }
    return item;
  }

  private DroverException noWinner() {
    return ErrorCode.CONFLICT.exception(
        batch.done()
            ? "No agent succeeded. To keep one's work all the same, name it with --agent."
            : "The race is not over. Wait with: drover batches show %s --wait"
                .formatted(batch.id()));
  }

  /** The model may be left out, unless the agent raced with several. */
  private BatchItem named(String agent) {
    boolean isWhole = batch.agents().contains(agent);
    List<BatchItem> matches =
        batch.items().stream()
            .filter(
                item ->
                    isWhole ? entrant(item).equals(agent) : entrant(item).startsWith(agent + ":"))
            .toList();
    if (matches.size() != 1) {
      throw new UsageException("--agent takes one of: " + String.join(", ", batch.agents()));
    }
    return matches.get(0);
  }
}
