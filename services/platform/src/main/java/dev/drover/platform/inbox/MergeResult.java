package dev.drover.platform.inbox;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The answer to {@link WorkerRequest.Merge}.
 *
 * @param base absent if none was asked for, or if {@code branch} has conflicts, which must be
 *     resolved first
 */
public record MergeResult(Branch branch, @Nullable Branch base) {
  /**
   * What became of one of origin's branches.
   *
   * @param commit the tip that the workspace now has, or has conflicts with
   * @param cameIn the workspace lacked something of it: others have added, rewritten or dropped
   *     commits. It stays true for as long as there are conflicts.
   * @param conflicts the files that hold conflict markers, from the workspace's root, and at most
   *     {@link #MAX_CONFLICTS}. A conflict that cannot have markers, as in a binary or a deleted
   *     file, has them in a text file beside it, which is listed in its place and explains itself.
   */
  public record Branch(String name, String commit, boolean cameIn, List<String> conflicts) {
    public static final int MAX_CONFLICTS = 200;
  }

  /** Those of either branch. Only one has any at a time. */
  @JsonIgnore
  public List<String> conflicts() {
    return Stream.concat(Stream.of(branch), Stream.ofNullable(base))
        .flatMap(each -> each.conflicts().stream())
        .toList();
  }
}
