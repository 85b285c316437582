package dev.drover.platform.diff;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** A git index in a temporary file. Paths start at the top of the working tree. */
public final class PrivateIndex {
  /** The reason for omitting a file that {@link #addWhatGitTakes} returns. */
  public static final String REFUSED = "git refuses to add it";

  /** Each failure costs a few more runs of git. */
  private static final int MAX_REFUSED_FILES = 20;

  /**
   * One line of the index.
   *
   * @param tag as {@code git ls-files -v} prints it
   */
  public record Entry(String path, Version version, char tag) {
    /** False for a conflict, and for the assume-unchanged and skip-worktree bits. */
    public boolean isPlain() {
      return tag == 'H';
    }

    public boolean skipsWorktree() {
      return tag == 'S' || tag == 's';
    }
  }

  private final GitRunner git;
  private final boolean stores;

  public PrivateIndex(GitRunner git, Path file) {
    this(git.with("GIT_INDEX_FILE", file).with(GitRunner.KEEP_MEMORY, GitRunner.KEPT_BYTES), true);
  }

  private PrivateIndex(GitRunner git, boolean stores) {
    this.git = git;
    this.stores = stores;
  }

  /** The same index, in which adding a file notes its id and stores no blob. */
  public PrivateIndex onlyHashing() {
    return new PrivateIndex(git, false);
  }

  /** Git, with this index. */
  public GitRunner git() {
    return git;
  }

  /** The entries of whichever index that git uses. A conflict has one for each side. */
  public static List<Entry> entriesOf(GitRunner git, String pathspec) {
    return git.fields("ls-files", "-z", "--stage", "-v", "--", pathspec).stream()
        .map(
            line -> {
              int tab = line.indexOf('\t');
              List<String> words = List.of(line.substring(0, tab).split(" "));
              return new Entry(
                  line.substring(tab + 1), new Version(words.get(1), words.get(2)), line.charAt(0));
            })
        .toList();
  }

  /** Each becomes a plain entry, which git has not yet compared with its file. */
  public void put(Map<String, Version> versions) {
    update(
        versions.entrySet().stream()
            .map(each -> each.getValue().mode() + " " + each.getValue().id() + "\t" + each.getKey())
            .toList(),
        "--index-info");
  }

  public void remove(Collection<String> paths) {
    update(paths, "--force-remove", "--stdin");
  }

  /** Stores the files as {@code git add} would, whatever ignores them. */
  public void add(List<String> paths) {
    if (stores) {
      update(paths, "--add", "--remove", "--replace", "--stdin");
    } else {
      update(paths, "--add", "--remove", "--replace", "--info-only", "--stdin");
    }
  }

  /** Adds the files that git takes, and returns the others. */
  public List<String> addWhatGitTakes(List<String> paths) {
    List<String> refused = new ArrayList<>();
    addOrHalve(paths, refused);
    return refused;
  }

  /** What differs from a tree or a commit to this index. */
  public List<Difference> differencesFrom(String tree, String pathspec) {
    List<String> fields =
        git.fields(
            "diff-index", "--cached", "-z", "--ignore-submodules=none", tree, "--", pathspec);
    List<Difference> differences = new ArrayList<>();
    for (int i = 0; i < fields.size(); i += 2) {
      differences.add(Difference.parse(fields.get(i), fields.get(i + 1)));
    }
    return differences;
  }

  /** A partial clone need not fetch the blobs that it lacks. */
  public String writeTree() {
    return git.line("write-tree", "--missing-ok");
  }

  /** Git gives up at the first file that it cannot take, and names it only in prose. */
  private void addOrHalve(List<String> paths, List<String> refused) {
    try {
      add(paths);
    } catch (DroverException e) {
      if (!ErrorCode.GIT_FAILED.matches(e) || refused.size() == MAX_REFUSED_FILES) {
        throw e;
      }
      if (paths.size() == 1) {
        refused.addAll(paths);
      } else {
        addOrHalve(paths.subList(0, paths.size() / 2), refused);
        addOrHalve(paths.subList(paths.size() / 2, paths.size()), refused);
      }
    }
  }

  private void update(Collection<String> input, String... options) {
    if (!input.isEmpty()) {
      List<String> arguments = new ArrayList<>(List.of("update-index", "-z"));
      arguments.addAll(List.of(options));
      git.fields(input, arguments.toArray(String[]::new));
    }
  }
}
