package dev.drover.worker.workspace.worktree;

import static java.util.stream.Collectors.joining;

import dev.drover.model.Ids;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.copy.LocalCopy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The git directory that a linked worktree would have as a repository of its own, but for the base
 * commit's objects and for submodules. An update touches only what has changed.
 */
final class GitDirectoryExport {
  /** Of a worktree's own files. FETCH_HEAD names every branch of a remote. */
  private static final Pattern LEFT_OUT =
      Pattern.compile("modules|objects|lfs|hooks|config|config\\.worktree|FETCH_HEAD|.*\\.lock");

  private static final Set<String> LINK_FILES = Set.of("commondir", "gitdir", "locked");
  private static final List<String> SHARED_FILES =
      List.of("shallow", "info/exclude", "info/attributes");

  /** The files in which an unfinished merge, rebase, cherry-pick or bisect names objects. */
  private static final Pattern NAMES_OBJECTS =
      Pattern.compile(
          "(worktrees/[^/]+/)?([A-Z_]+(?<!MSG)|refs/.*|(rebase-merge|rebase-apply|sequencer)/.*)");

  /** A whole id anywhere, or a short one in a list of commits to pick. */
  private static final Pattern OBJECT_ID =
      Pattern.compile(
          "\\b[0-9a-f]{40}(?:[0-9a-f]{24})?\\b|(?<=^[a-z]{1,6} )[0-9a-f]{4,}\\b",
          Pattern.MULTILINE);

  /** With less than this, it is not worth asking how much is no longer needed. */
  private static final long SMALL_BYTES = 16L << 20;

  /**
   * The content of {@code export.json}.
   *
   * @param ownFiles a digest of the sizes and times of the worktree's files that it was made from
   * @param sharedFiles the same for those that the worktree shares with the user
   * @param shallow where history was cut off then
   * @param complete the commits whose whole history it holds
   */
  private record State(
      String ownFiles,
      String sharedFiles,
      SessionRefs.Kept refs,
      String shallow,
      Set<String> complete) {
    static final State NONE = new State("", "", SessionRefs.Kept.NONE, "", Set.of());
  }

  final Path directory;
  private final Path stateFile;

  /** Lists the objects that the export holds. */
  private final Path contentsFile;

  private final UserRepository user;
  private final List<WorktreeLink> own;
  private final SessionRefs refs;
  private final ObjectCopier objects;
  private final String base;

  /** {@code own} are the session's worktree, and then those inside it. */
  GitDirectoryExport(
      LocalCopy copy, UserRepository user, List<WorktreeLink> own, SessionRefs refs, String base) {
    this.directory = directoryOf(copy);
    this.stateFile = copy.worktreeState().resolve("export.json");
    this.contentsFile = copy.worktreeState().resolve("exported-objects");
    this.user = user;
    this.own = own;
    this.refs = refs;
    this.objects = new ObjectCopier(user, copy);
    this.base = base;
  }

  static Path directoryOf(LocalCopy copy) {
    return copy.worktreeState().resolve("git");
  }

  /**
   * Between turns the export changes only with the worktree's own files. What the user does in the
   * repository meanwhile is not the session's unsaved work.
   */
  void update(boolean isInTurn) {
    State before =
        Files.exists(stateFile) ? Json.read(Disk.read(stateFile), State.class) : State.NONE;
    Map<String, Path> copied = ownFiles();
    String ownFiles = digestOf(copied.values().stream());
    String sharedFiles =
        digestOf(
            Stream.concat(
                Stream.concat(SHARED_FILES.stream(), Stream.of("config")).map(user.common::resolve),
                Stream.of(own.get(0).directory().resolve("config.worktree"))));
    boolean isSame = ownFiles.equals(before.ownFiles());
    if (isSame && !isInTurn) {
      return;
    }
    SessionRefs.Kept kept = refs.update(isInTurn);
    if (isSame && sharedFiles.equals(before.sharedFiles()) && kept.equals(before.refs())) {
      return;
    }
    SHARED_FILES.stream()
        .filter(name -> user.mayRead(user.common.resolve(name)))
        .forEach(name -> copied.put(name, UserRepository.realPathOf(user.common.resolve(name))));
    String shallow = user.read(user.common.resolve("shallow"));
    Set<String> complete = shallow.equals(before.shallow()) ? before.complete() : Set.of();
    SessionRefs.Visits visits = refs.visits();
    Map<String, String> followed = followed(kept, before, visits);
    // An update that fails half way must not pass for the one before it.
    store(new State("", "", kept, shallow, complete));
    write(copied, filesToWrite(kept, followed, visits));
    addObjects(copied.keySet(), complete);
    Set<String> tips = new TreeSet<>(visits.commits());
    tips.addAll(followed.values());
    store(new State(ownFiles, sharedFiles, kept, shallow, tips));
  }

  /** By their paths in the export. */
  private Map<String, Path> ownFiles() {
    Map<String, Path> files = new TreeMap<>();
    for (WorktreeLink link : own) {
      boolean isInner = !link.equals(own.get(0));
      GitFiles.filesUnder(
              link.directory(),
              path ->
                  isInner
                      ? path.equals("config.worktree") || !LEFT_OUT.matcher(path).matches()
                      : !LEFT_OUT.matcher(path).matches() && !LINK_FILES.contains(path))
          .forEach(
              path ->
                  files.put(
                      isInner ? link.name() + "/" + path : path,
                      FileNames.resolve(link.directory(), path)));
    }
    return files;
  }

  private static String digestOf(Stream<Path> files) {
    return Ids.digest(files.map(GitDirectoryExport::versionOf).toArray(String[]::new));
  }

  /** Git touches a shared index whenever it reads it, and names it by its content. */
  private static String versionOf(Path file) {
    return file
        + Disk.attributes(file)
            .filter(found -> !String.valueOf(file.getFileName()).startsWith("sharedindex."))
            .map(found -> " " + found.size() + " " + found.lastModifiedTime() + found.fileKey())
            .orElse("");
  }

  /** A ref that has run too far ahead is held at the commit where the session left it. */
  private Map<String, String> followed(
      SessionRefs.Kept kept, State before, SessionRefs.Visits visits) {
    Map<String, String> wanted = new TreeMap<>(kept.upstreams());
    wanted.putAll(kept.target());
    List<String> revisions = new ArrayList<>(wanted.values());
    revisions.removeAll(visits.commits());
    revisions.removeAll(before.complete());
    if (revisions.isEmpty()) {
      return wanted;
    }
    visits.commits().forEach(commit -> revisions.add("^" + commit));
    if (TargetBranch.select(user, objects, revisions).isPresent()) {
      return wanted;
    }
    Map<String, String> behind = new TreeMap<>();
    wanted.forEach(
        (ref, tip) ->
            user.git.ask("merge-base", "HEAD", tip).ifPresent(fork -> behind.put(ref, fork)));
    return behind;
  }

  private Map<String, String> filesToWrite(
      SessionRefs.Kept kept, Map<String, String> followed, SessionRefs.Visits visits) {
    Map<String, String> files = new HashMap<>();
    Map<String, String> tips = new TreeMap<>(followed);
    tips.putAll(kept.made());
    for (String ref : kept.made().keySet()) {
      String log = "logs/" + GitFiles.asName(ref);
      files.put(
          log,
          Reflog.format(
              Reflog.parse(user.read(FileNames.resolve(user.common, log))).stream()
                  .filter(entry -> visits.commits().contains(entry.to()))
                  .toList()));
    }
    followed.forEach(
        (ref, tip) -> {
          if (!tip.equals(kept.made().get(ref))) {
            tips.put(ref, tip);
            String log = "logs/" + GitFiles.asName(ref);
            String earlier = GitFiles.read(FileNames.resolve(directory, log));
            files.put(log, TargetBranch.reflogFor(tip, earlier));
          }
        });
    kept.stash().forEach(entry -> tips.put("refs/stash", entry.to()));
    files.put("logs/refs/stash", Reflog.format(kept.stash()));
    files.put(
        "packed-refs",
        tips.entrySet().stream()
            .map(ref -> ref.getValue() + " " + ref.getKey() + "\n")
            .collect(joining()));
    files.put("config", GitFiles.asBytes(settingsFor(tips.keySet())));
    if (!user.feedsSandbox) {
      files.put("config.worktree", GitFiles.asBytes(user.settings().ofWorktree()));
    }
    files.values().removeIf(String::isEmpty);
    return files;
  }

  private String settingsFor(Set<String> tips) {
    return UserSettings.line("core.bare", "false")
        + (user.feedsSandbox
            ? user.settings().format() + user.settingsForCopy(null)
            : user.settings().forCopyWith(tips.stream().map(GitFiles::asName).toList()));
  }

  private void write(Map<String, Path> copied, Map<String, String> written) {
    Stream.of("objects", "refs/heads", "refs/tags")
        .forEach(name -> Disk.privateDirectory(directory.resolve(name)));
    for (String path : GitFiles.filesUnder(directory, path -> !path.matches("objects|lfs"))) {
      if (!copied.containsKey(path) && !written.containsKey(path)) {
        deleteWithEmptyParents(FileNames.resolve(directory, path));
      }
    }
    copied.forEach((path, source) -> GitFiles.copy(source, FileNames.resolve(directory, path)));
    written.forEach((path, text) -> GitFiles.write(FileNames.resolve(directory, path), text));
  }

  /** Git takes an empty {@code rebase-merge} for a rebase in progress. */
  private void deleteWithEmptyParents(Path file) {
    Disk.delete(file);
    Path parent = file.getParent();
    while (parent != null
        && !parent.equals(directory.resolve("refs"))
        && parent.toFile().delete()) {
      parent = parent.getParent();
    }
  }

  private void addObjects(Set<String> files, Set<String> complete) {
    if (sizeOfObjects() > SMALL_BYTES
        && objects.select(needed(files, Set.of())).fullBytes() < sizeOfObjects() / 2) {
      // Such as a huge file that was staged by mistake, which would else be in every checkpoint.
      store(State.NONE);
      Stream.of(contentsFile, directory.resolve("lfs")).forEach(Disk::delete);
      Disk.emptyDirectory(directory.resolve("objects"));
      copyMissing(needed(files, Set.of()));
    } else {
      copyMissing(needed(files, complete));
    }
  }

  /** Git is asked in the export itself, and so of no ref, reflog or index that is not in it. */
  private List<String> needed(Set<String> files, Set<String> complete) {
    Set<String> revisions = new HashSet<>(Set.of("^" + base, "^" + base + "^{tree}"));
    complete.forEach(commit -> revisions.add("^" + commit));
    files.stream()
        .filter(path -> NAMES_OBJECTS.matcher(path).matches())
        .map(path -> GitFiles.read(FileNames.resolve(directory, path)))
        .flatMap(text -> OBJECT_ID.matcher(text).results())
        .forEach(id -> revisions.add(id.group()));
    return ObjectCopier.reachable(
        objects.borrowing(user.git.with("GIT_DIR", directory), directory.resolve("objects")),
        revisions,
        "--all",
        "--reflog",
        "--indexed-objects");
  }

  private void copyMissing(List<String> needed) {
    Set<String> held = new HashSet<>(GitFiles.read(contentsFile).lines().toList());
    ObjectCopier.Selection missing =
        objects.select(needed.stream().filter(id -> !held.contains(id)).toList());
    if (!missing.ids().isEmpty()) {
      objects.copy(missing, directory, UnaryOperator.identity());
      held.addAll(missing.ids());
      Disk.writeAtomically(contentsFile, ObjectCopier.lines(held), false);
    }
  }

  private long sizeOfObjects() {
    return GitFiles.filesUnder(directory, path -> path.matches("(objects|lfs)(/.*)?")).stream()
        .filter(path -> !path.endsWith(".idx"))
        .mapToLong(path -> directory.resolve(path).toFile().length())
        .sum();
  }

  private void store(State state) {
    Disk.writeAtomically(stateFile, Json.bytes(state), false);
  }
}
