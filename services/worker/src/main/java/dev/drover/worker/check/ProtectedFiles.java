package dev.drover.worker.check;

import com.google.common.collect.Sets;
import dev.drover.model.Ids;
import dev.drover.model.Text;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.copy.PreparedCopy;
import dev.drover.worker.workspace.git.Repository;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares the paths that a check protects with the session's start. The start is kept in the blob
 * store, so it goes wherever the session does.
 */
public final class ProtectedFiles {
  private static final int FORMAT = 1;
  private static final int MAX_FILES = 100_000;

  /**
   * What one glob matched before the agent first ran.
   *
   * @param glob absent if an earlier release noted it
   * @param files fingerprints by path
   * @param ignores running a test leaves ignored files beside it, so those are not protected
   * @param leftByCheck fingerprints of the files that the check itself has added
   */
  private record Start(
      int v,
      @Nullable String glob,
      Map<String, String> files,
      IgnoreSnapshot ignores,
      Map<String, String> leftByCheck) {}

  private final PreparedCopy workspace;
  private final List<String> globs;

  public ProtectedFiles(PreparedCopy workspace, List<String> globs) {
    this.workspace = workspace;
    this.globs = globs.stream().distinct().toList();
  }

  /** Comes before each turn, and notes the files of each glob that no earlier turn had. */
  public void noteStart(Consumer<Payload> events) {
    List<String> fresh = globs.stream().filter(glob -> load(glob).isEmpty()).toList();
    if (fresh.isEmpty()) {
      return;
    }
    workspace.commands().begin("noting the protected paths");
    MatchingFiles found = MatchingFiles.in(workspace, fresh);
    IgnoreSnapshot ignores = IgnoreSnapshot.of(workspace, found.ignoreFiles());
    Set<String> trackedAnyway = trackedThoughIgnored();
    for (String glob : fresh) {
      Set<String> ignored = ignores.among(found.pathsOf(glob), workspace);
      List<String> paths =
          found.pathsOf(glob).stream()
              .filter(path -> !ignored.contains(path) || trackedAnyway.contains(path))
              .toList();
      if (paths.size() > MAX_FILES) {
        throw ErrorCode.TOO_LARGE.exception(
            "The glob '%s' of 'verify.protect' matches more than %d files. Narrow it."
                .formatted(Text.oneLine(glob, 100), MAX_FILES));
      }
      if (paths.isEmpty()) {
        events.accept(
            Notice.warning(
                "The glob '%s' of 'verify.protect' matches no file%s, so it only forbids new ones."
                    .formatted(
                        Text.oneLine(glob, 100),
                        ignored.isEmpty() ? "" : " that git does not ignore")));
      }
      store(glob, new Start(FORMAT, glob, fingerprints(paths, found), ignores, Map.of()));
    }
  }

  /**
   * Runs a merge of other people's commits, and takes what it does to a protected file as that
   * file's start. A file that differed already, by the agent's doing, still counts as changed.
   */
  public static <T> T acceptingChangesOf(PreparedCopy workspace, Supplier<T> merge) {
    List<String> keys = new ArrayList<>();
    workspace.store().list(folderOf(workspace), object -> keys.add(object.key()));
    List<String> globs =
        keys.stream()
            .flatMap(key -> workspace.store().read(key).stream())
            .flatMap(bytes -> Stream.ofNullable(Json.read(bytes, Start.class).glob()))
            .filter(glob -> keys.contains(keyOf(workspace, glob)))
            .toList();
    ProtectedFiles files = new ProtectedFiles(workspace, globs);
    Set<String> changedBefore = files.changes().keySet();
    try {
      return merge.get();
    } finally {
      files.accept(Sets.difference(files.changes().keySet(), changedBefore));
    }
  }

  private void accept(Set<String> paths) {
    if (paths.isEmpty()) {
      return;
    }
    MatchingFiles found = MatchingFiles.in(workspace, globs);
    for (String glob : globs) {
      Start start = load(glob).orElseThrow();
      Map<String, String> files = new HashMap<>(start.files());
      files.keySet().removeAll(paths);
      files.putAll(
          fingerprints(found.pathsOf(glob).stream().filter(paths::contains).toList(), found));
      store(glob, new Start(FORMAT, glob, files, start.ignores(), start.leftByCheck()));
    }
  }

  /**
   * What has become of each path that differs: it was {@code modified}, {@code deleted} or {@code
   * added}.
   */
  SortedMap<String, String> changes() {
    return compare(false);
  }

  /** The same, right after the command has run. What that has added is no change, now or later. */
  SortedMap<String, String> changesByCheck() {
    return compare(true);
  }

  /** The globs that matched no file at the start. */
  List<String> unmatched() {
    return globs.stream()
        .filter(glob -> load(glob).filter(start -> start.files().isEmpty()).isPresent())
        .toList();
  }

  private SortedMap<String, String> compare(boolean checkHasRun) {
    SortedMap<String, String> changes = new TreeMap<>();
    if (globs.isEmpty()) {
      return changes;
    }
    MatchingFiles found = MatchingFiles.in(workspace, globs);
    for (String glob : globs) {
      Start start =
          load(glob)
              .orElseThrow(
                  () ->
                      ErrorCode.CHECKPOINT_MISSING.exception(
                          "The blob store has lost the protected paths' start."));
      Set<String> present = Set.copyOf(found.pathsOf(glob));
      start
          .files()
          .forEach(
              (path, fingerprint) -> {
                if (!present.contains(path)) {
                  changes.put(path, "deleted");
                } else if (!found.fingerprintOf(path).equals(fingerprint)) {
                  changes.put(path, "modified");
                }
              });
      List<String> added = additions(start, present);
      if (!checkHasRun) {
        added.stream()
            .filter(path -> !found.fingerprintOf(path).equals(start.leftByCheck().get(path)))
            .forEach(path -> changes.put(path, "added"));
      } else if (!added.isEmpty()) {
        store(
            glob,
            new Start(FORMAT, glob, start.files(), start.ignores(), fingerprints(added, found)));
      }
    }
    return changes;
  }

  private List<String> additions(Start start, Set<String> present) {
    List<String> unknown =
        present.stream().filter(path -> !start.files().containsKey(path)).toList();
    Set<String> ignored = start.ignores().among(unknown, workspace);
    return unknown.stream().filter(path -> !ignored.contains(path)).limit(MAX_FILES).toList();
  }

  private Set<String> trackedThoughIgnored() {
    return workspace.metadata().start() == null
        ? Set.of()
        : Set.copyOf(
            Repository.attempt(
                    () ->
                        FileNames.split(
                            workspace
                                .git()
                                .bytes(
                                    "ls-files",
                                    "-z",
                                    "--cached",
                                    "--ignored",
                                    "--exclude-standard")))
                .orElse(List.of()));
  }

  private static Map<String, String> fingerprints(List<String> paths, MatchingFiles found) {
    return paths.stream().collect(Collectors.toMap(path -> path, found::fingerprintOf));
  }

  private Optional<Start> load(String glob) {
    return workspace
        .store()
        .read(keyOf(workspace, glob))
        .map(bytes -> Json.read(bytes, Start.class));
  }

  private void store(String glob, Start start) {
    workspace.store().put(keyOf(workspace, glob), Json.bytes(start));
  }

  /** A session that is lost before its first checkpoint starts again, maybe at a later commit. */
  private static String keyOf(PreparedCopy workspace, String glob) {
    return folderOf(workspace)
        + Ids.digest(glob, String.valueOf(workspace.metadata().base()))
        + ".json";
  }

  private static String folderOf(PreparedCopy workspace) {
    return Blobs.folderOf(workspace.copy().session) + "protected/";
  }
}
