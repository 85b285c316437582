package dev.drover.model.api;

import dev.drover.model.event.ImportedTurn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says what the archive of an import holds. It is that archive's entry {@link #ENTRY}.
 *
 * @param v {@link #FORMAT}
 * @param directory where the conversation was held
 * @param subdirectory where that is in the workspace, unless it is the top
 * @param git absent for a directory in no repository
 * @param files what differs from {@code git.head}. Each file's bytes are under {@link #WORK}.
 * @param deleted the paths of {@code git.head} that are gone
 * @param memory the conversation's files, by their paths in the agent's home. Their bytes are under
 *     {@link #MEMORY}. Their names and JSON strings call the workspace {@link #WORKSPACE}.
 * @param turns oldest first
 */
public record ImportManifest(
    int v,
    String directory,
    @Nullable String subdirectory,
    @Nullable Git git,
    List<File> files,
    List<String> deleted,
    List<String> memory,
    List<ImportedTurn> turns) {
  public static final int FORMAT = 1;
  public static final String ENTRY = "import.json";

  /** The entry with the commits up to {@code git.head} that are not in {@code git.base}. */
  public static final String BUNDLE = "commits.bundle";

  public static final String WORK = "work/";
  public static final String MEMORY = "memory/";

  /** A worker puts the real directory in its place. */
  public static final String WORKSPACE = "/drover/imported-workspace";

  public static final int MAX_BYTES = 32 << 20;
  public static final int MAX_TURNS = 2_000;
  public static final int MAX_FILES = 100_000;

  /** Of all entries together, unpacked. */
  public static final long MAX_UNPACKED_BYTES = 1L << 30;

  /**
   * The repository.
   *
   * @param base the commit that a clone takes from its origin; absent for scratch
   * @param head absent while the repository has no commit
   * @param branch absent if HEAD is detached
   */
  public record Git(@Nullable String base, @Nullable String head, @Nullable String branch) {}

  /**
   * A file or a symbolic link.
   *
   * @param link the target, if it is a link
   */
  public record File(String path, boolean executable, @Nullable String link) {}
}
