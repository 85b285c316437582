package dev.drover.platform.diff;

import org.jspecify.annotations.Nullable;

/**
 * What a git tree holds at one path.
 *
 * @param mode in octal, as git prints it
 * @param id of the blob, or for a gitlink of the other repository's commit
 */
public record Version(String mode, String id) {
  public static final String FILE = "100644";
  public static final String EXECUTABLE = "100755";
  public static final String LINK = "120000";
  public static final String GITLINK = "160000";

  /** Null for the zeros with which git says that nothing is there. */
  static @Nullable Version parse(String mode, String id) {
    return mode.equals("000000") ? null : new Version(mode, id);
  }

  boolean isRegular() {
    return mode.equals(FILE) || mode.equals(EXECUTABLE);
  }

  public boolean isGitlink() {
    return mode.equals(GITLINK);
  }
}
