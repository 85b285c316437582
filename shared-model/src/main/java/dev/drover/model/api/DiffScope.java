package dev.drover.model.api;

import dev.drover.model.PromptId;
import org.jspecify.annotations.Nullable;

/**
 * Which of a session's changes are wanted.
 *
 * @param turn only what this finished turn changed
 * @param path only this file or directory, by its name before or after a rename
 * @param base what the session's files are compared with. A turn needs no base.
 */
public record DiffScope(@Nullable PromptId turn, @Nullable String path, @Nullable Base base) {
  /** Everything, against the operation's default base. */
  public static final DiffScope ALL = new DiffScope(null, null, null);

  /** What to compare with. */
  public enum Base {
    /** The commit that the session began at. */
    FIRST,
    /** Where the work now branches from its target. A rebase or a merge moves it. */
    CURRENT,
    /**
     * Compares the files that a fork began with to its last checkpoint. For any other session, it
     * is the same as {@code first}.
     */
    START
  }

  /** One of the two versions of a changed file. */
  public enum Side {
    /** Before the change. */
    OLD,
    /** After it. */
    NEW
  }

  /** Whether it is everything since the first base, which is all that earlier releases give. */
  public boolean asksForAll() {
    return turn == null && path == null && (base == null || base == Base.FIRST);
  }

  public DiffScope withTurn(@Nullable PromptId other) {
    return new DiffScope(other, path, base);
  }

  public DiffScope withPath(@Nullable String other) {
    return new DiffScope(turn, other, base);
  }

  public DiffScope withBase(@Nullable Base other) {
    return new DiffScope(turn, path, other);
  }
}
