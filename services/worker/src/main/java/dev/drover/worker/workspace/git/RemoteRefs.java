package dev.drover.worker.workspace.git;

import dev.drover.platform.diff.ObjectIds;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a remote offers to a clone.
 *
 * @param head the commit of its HEAD; absent if that branch has none yet
 * @param defaultBranch absent if HEAD has no commit, or is at the tip of no branch
 * @param branches the object of each, by its short name
 * @param tags likewise
 */
public record RemoteRefs(
    @Nullable String head,
    @Nullable String defaultBranch,
    NavigableMap<String, String> branches,
    NavigableMap<String, String> tags) {
  private static final Pattern REF =
      Pattern.compile("(" + ObjectIds.FULL + ")\t(?:HEAD|refs/(heads|tags)/([^^]+))");
  private static final Pattern HEAD_BRANCH = Pattern.compile("ref: refs/heads/([^\t]+)\tHEAD");

  /** Reads the output of {@code git ls-remote --symref}. */
  static RemoteRefs parse(String output) {
    String head = null;
    String headBranch = null;
    NavigableMap<String, String> branches = new TreeMap<>();
    NavigableMap<String, String> tags = new TreeMap<>();
    for (String line : output.lines().toList()) {
      Matcher symbolic = HEAD_BRANCH.matcher(line);
      Matcher ref = REF.matcher(line);
      if (symbolic.matches()) {
        headBranch = symbolic.group(1);
      } else if (ref.matches() && ref.group(2) == null) {
        head = ref.group(1);
      } else if (ref.matches()) {
        (ref.group(2).equals("heads") ? branches : tags).put(ref.group(3), ref.group(1));
      }
    }
    if (headBranch == null || !branches.containsKey(headBranch)) {
      headBranch = branchAt(head, branches);
    }
    return new RemoteRefs(head, headBranch, branches, tags);
  }

  public static boolean isObjectId(String text) {
    return ObjectIds.isFull(text);
  }

  /** The hash function that an object's id comes from, as git names it. */
  public static String objectFormatOf(String id) {
    return id.length() == 40 ? "sha1" : "sha256";
  }

  /** The objects that its refs point at. */
  public NavigableSet<String> tips() {
    NavigableSet<String> tips = new TreeSet<>(branches.values());
    tips.addAll(tags.values());
    Optional.ofNullable(head).ifPresent(tips::add);
    return tips;
  }

  /** The branch that {@code git checkout ref} would make in a clone. A tag of that name wins. */
  public Optional<String> branchNamed(String ref) {
    return Optional.of(ref.replaceFirst("^refs/heads/", ""))
        .filter(branches::containsKey)
        .filter(branch -> branch.equals(defaultBranch) || !tags.containsKey(ref));
  }

  /** The refs of a fresh clone, as its file {@code packed-refs} has them. */
  public String packedRefs() {
    StringBuilder text = new StringBuilder();
    branches.forEach((name, id) -> text.append(id + " refs/remotes/origin/" + name + "\n"));
    tags.forEach((name, id) -> text.append(id + " refs/tags/" + name + "\n"));
    return text.toString();
  }

  /** Git's own guess, for a remote whose HEAD is detached. */
  private static @Nullable String branchAt(@Nullable String commit, Map<String, String> branches) {
    return branches.entrySet().stream()
        .filter(branch -> branch.getValue().equals(commit))
        .map(Map.Entry::getKey)
        .reduce((first, next) -> next.equals("master") ? next : first)
        .orElse(null);
  }
}
