package dev.drover.model.api;

import dev.drover.model.event.Blob;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A session's commits and files, as git objects. An agent wrote all of it, so check it before use.
 * Each blob can be downloaded once, within an hour.
 *
 * @param head the commit that the session has checked out; absent if it has none
 * @param files a commit on top of {@code head} that holds the files as they are. The session does
 *     not have it.
 * @param standalone the work did not begin at a commit, or has lost its repository, and the pack
 *     needs none of the caller's commits
 * @param shallow the session's history is cut off, so the pack may need commits before the cut
 * @param subdirectory where the agent works, from the top of the repository; empty at the top
 * @param pack a git pack of all that {@code files} needs
 * @param lfs a zip archive of the LFS content that the pack points to, each named by its SHA-256
 * @param ignored the paths that the workspace has and {@code files} lacks, each ended by a zero
 *     byte. They have not been deleted.
 * @param withheld uncommitted files that hold a secret, and so are in {@code files} as they are in
 *     {@code head}
 * @param notes sentences on what else of the workspace is not here
 */
public record SessionWork(
    @Nullable String head,
    String files,
    boolean standalone,
    boolean shallow,
    String subdirectory,
    Blob pack,
    @Nullable Blob lfs,
    @Nullable Blob ignored,
    List<String> withheld,
    List<String> notes,
    @Nullable AgentMemory conversation) {
  /** Of the pack, of the LFS content, and of the conversation's files. */
  public static final long MAX_BYTES = 2L << 30;

  /**
   * The files in which an agent keeps one conversation, as of the last checkpoint.
   *
   * @param id the agent's own, for resuming
   * @param directory where the agent worked, which the files may name
   * @param archive a zip archive, whose paths start at the agent's home
   */
  public record AgentMemory(String agent, String id, String directory, Blob archive) {}

  /** The same, with one more note. */
  public SessionWork noting(String note) {
    List<String> all = Stream.concat(notes.stream(), Stream.of(note)).toList();
    return new SessionWork(
        head,
        files,
        standalone,
        shallow,
        subdirectory,
        pack,
        lfs,
        ignored,
        withheld,
        all,
        conversation);
  }
}
