package dev.drover.model.session;

import dev.drover.model.CheckpointId;
import dev.drover.model.event.SeqRange;
import java.time.Duration;
import java.util.List;

/**
 * What rewinds have left in a session's state.
 *
 * @param started the number of the latest {@code rewind.started}
 * @param pending that rewind may still be finished, as nothing has touched the session since
 * @param takenBack the turns that started in these parts of the log are out of the conversation
 * @deprecated Internal to Drover.
 */
@Deprecated
public record Rewinds(int started, boolean pending, List<SeqRange> takenBack) {
  public static final Rewinds NONE = new Rewinds(0, false, List.of());

  /** The reason of the release that a rewind asks for. */
  public static final String RELEASE = "rewound";

  static final Duration USUALLY_OVER = Duration.ofMinutes(1);

  /** Above the number of any checkpoint that an epoch's owner saves. */
  private static final int FIRST_CHECKPOINT = 500_000_000;

  /** For the session as the rewind with that number finds it, after that epoch. */
  public static CheckpointId checkpointBefore(int epoch, int number) {
    return new CheckpointId(epoch, FIRST_CHECKPOINT + 2 * number);
  }

  public static boolean isCheckpointBefore(CheckpointId id) {
    return id.number() >= FIRST_CHECKPOINT && id.number() % 2 == 0;
  }

  /** For the session as that rewind leaves it. */
  public static CheckpointId checkpointAfter(int epoch, int number) {
    return new CheckpointId(epoch, FIRST_CHECKPOINT + 2 * number + 1);
  }
}
