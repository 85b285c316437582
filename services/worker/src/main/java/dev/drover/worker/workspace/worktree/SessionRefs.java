package dev.drover.worker.workspace.worktree;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.copy.LocalCopy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells the refs that a linked worktree's session made from those of the user and of other
 * sessions, as git keeps all in one place and notes no owner.
 *
 * <p>A branch is the session's if the session has checked it out. A ref that changed during a turn,
 * and that nobody else checked out, is the session's if it was committed to, or if it leads to no
 * commits but the session's and the target's. A stash entry is the session's if it was made during
 * a turn, from the session's HEAD, and a notes ref if a note on one of the session's commits
 * changed then. Names have a character for each byte, as in {@link GitFiles}.
 */
final class SessionRefs {
  private static final Pattern STASHED_ON = Pattern.compile("(?:WIP on|On) ([^:]+):");
  private static final Pattern NEEDS_CHECKOUT =
      Pattern.compile("(commit|merge|rebase|cherry-pick|revert|am|reset|pull)\\b");
  private static final String DETACHED = "(no branch)";

  /**
   * What a checkpoint is to hold.
   *
   * @param made the session's branches and tags
   * @param upstreams the refs that those branches track
   * @param target the target branch and its remote-tracking ref
   * @param stash oldest first
   */
  record Kept(
      Map<String, String> made,
      Map<String, String> upstreams,
      Map<String, String> target,
      List<Reflog.Entry> stash) {
    static final Kept NONE = new Kept(Map.of(), Map.of(), Map.of(), List.of());
  }

  /** The repository's refs, and the commits in its stash. */
  private record Seen(Map<String, String> refs, List<String> stash) {}

  /** Where the HEADs of some checkouts have been. */
  record Visits(Set<String> commits, Set<String> branches) {}

  private final LocalCopy copy;
  private final UserRepository user;
  private final List<WorktreeLink> own;
  private final String base;
  private final List<String> targetRefs;
  private final Path keptFile;
  private final Path seenFile;

  /** Not empty during a turn. Its time is that of the last start or end of a turn. */
  private final Path turnFile;

  /** {@code own} are the session's worktree and those inside it. */
  SessionRefs(
      LocalCopy copy,
      UserRepository user,
      List<WorktreeLink> own,
      String base,
      @Nullable String target) {
    this.copy = copy;
    this.user = user;
    this.own = own;
    this.base = base;
    this.targetRefs = target == null ? List.of() : TargetBranch.refsOf(GitFiles.asBytes(target));
    this.keptFile = copy.worktreeState().resolve("kept-refs.json");
    this.seenFile = copy.worktreeState().resolve("seen-refs.json");
    this.turnFile = copy.worktreeState().resolve("turn");
  }

  /** Nothing that the repository has now is the session's doing. */
  void worktreeAdded() {
    store(seenFile, see(new HashMap<>()));
    update(true);
    turnEnded();
  }

  /** A turn that a crash cut short has not ended, and what it changed still counts. */
  void turnBegins() {
    if (isInTurn()) {
      update(true);
    } else {
      store(seenFile, see(new HashMap<>()));
    }
    markTurn(true);
  }

  void turnEnded() {
    markTurn(false);
  }

  /** Whether what has changed since the refs were last seen may be the session's doing. */
  boolean isInTurn() {
    return turnFile.toFile().length() > 0 || !Files.exists(seenFile);
  }

  Visits visits() {
    Visits visits = visitsOf(own.stream().map(WorktreeLink::directory).toList(), 0);
    visits.commits().add(base);
    return visits;
  }

  /** Judges again. Between turns, only the session's HEAD can make a ref its own. */
  Kept update(boolean countsChanges) {
    Map<String, String> upstreamOf = new HashMap<>();
    Seen now = see(upstreamOf);
    Visits visits = visits();
    Seen before = load(seenFile, Seen.class).orElseGet(() -> guessStart(now, visits));
    Kept earlier = load(keptFile, Kept.class).orElse(Kept.NONE);
    Map<String, String> made = made(earlier, before, now, visits, countsChanges);
    Kept kept =
        new Kept(
            made,
            tipsOf(made.keySet().stream().map(upstreamOf::get).toList(), now),
            countsChanges ? tipsOf(targetRefs, now) : earlier.target(),
            stash().stream()
                .filter(
                    entry ->
                        earlier.stash().stream().anyMatch(old -> old.to().equals(entry.to()))
                            || (countsChanges
                                && !before.stash().contains(entry.to())
                                && wasStashedHere(entry, visits)))
                .toList());
    if (!kept.equals(earlier)) {
      store(keptFile, kept);
    }
    if (countsChanges && !(now.equals(before) && Files.exists(seenFile))) {
      store(seenFile, now);
    }
    return kept;
  }

  /** A ref that someone else has since moved on keeps the value that the session left it with. */
  private Map<String, String> made(
      Kept earlier, Seen before, Seen now, Visits visits, boolean countsChanges) {
    Map<String, String> made = new TreeMap<>(earlier.made());
    made.keySet().retainAll(now.refs().keySet());
    Map<String, String> changed = new HashMap<>();
    now.refs()
        .forEach(
            (ref, tip) -> {
              if (visits.branches().contains(ref) && visits.commits().contains(tip)) {
                made.put(ref, tip);
              } else if (countsChanges && !tip.equals(before.refs().get(ref))) {
                if (ref.matches("(?s)refs/(heads|tags)/.*") && !targetRefs.contains(ref)) {
                  changed.put(ref, tip);
                } else if (ref.startsWith("refs/notes/")
                    && newlyNoted(before.refs().get(ref), tip)
                        .anyMatch(visits.commits()::contains)) {
                  made.put(ref, tip);
                }
              }
            });
    if (!changed.isEmpty()) {
      changed.keySet().removeAll(visitsOfOthers().branches());
      Set<String> known = new HashSet<>(visits.commits());
      known.addAll(tipsOf(targetRefs, now).values());
      changed.entrySet().stream()
          .filter(ref -> wasCommittedTo(ref.getKey()))
          .forEach(ref -> known.add(ref.getValue()));
      changed.values().removeAll(leadingBeyond(known, List.copyOf(changed.values())));
      made.putAll(changed);
    }
    // Whatever its reflog says, a HEAD needs its branch.
    own.forEach(link -> made.putAll(tipsOf(branchOf(link.directory()).stream().toList(), now)));
    return made;
  }

  /**
   * Whether a branch that no other checkout knows of was worked on. The agent then did that in a
   * worktree that it has removed, unless a session that has just stopped took the branch along.
   */
  private boolean wasCommittedTo(String ref) {
    String log = "logs/" + GitFiles.asName(ref);
    List<Reflog.Entry> entries = Reflog.parse(user.read(FileNames.resolve(user.common, log)));
    return !entries.isEmpty()
        && NEEDS_CHECKOUT.matcher(entries.get(entries.size() - 1).message()).lookingAt()
        && Disk.children(requireNonNull(copy.root.getParent())).stream()
            .noneMatch(session -> Files.exists(FileNames.resolve(session, "work/.git/" + log)));
  }

  /** The objects whose notes differ between two values of a notes ref. */
  private Stream<String> newlyNoted(@Nullable String before, String now) {
    Optional<String> paths =
        before == null
            ? user.git.ask("ls-tree", "-r", "--full-tree", "--name-only", now)
            : user.git.ask("diff-tree", "-r", "--name-only", before, now);
    return paths.stream().flatMap(String::lines).map(path -> path.replace("/", ""));
  }

  /** The tips from which a commit is reached that is in the history of none of {@code known}. */
  private Set<String> leadingBeyond(Set<String> known, List<String> tips) {
    if (known.containsAll(tips)) {
      return Set.of();
    }
    List<String> commits =
        user.git
            .withInput(ObjectCopier.lines(tips.stream().map(tip -> tip + "^{}").toList()))
            .run("cat-file", "--batch-check=%(objectname)")
            .lines()
            .toList();
    List<String> revisions = new ArrayList<>(tips);
    known.forEach(commit -> revisions.add("^" + commit));
    Set<String> beyond =
        user.git
            .withInput(ObjectCopier.lines(revisions))
            .run("rev-list", "--ignore-missing", "--stdin")
            .lines()
            .collect(toSet());
    Set<String> found = new HashSet<>();
    for (int i = 0; i < tips.size(); i++) {
      if (beyond.contains(commits.get(i))) {
        found.add(tips.get(i));
      }
    }
    return found;
  }

  private boolean wasStashedHere(Reflog.Entry entry, Visits visits) {
    if (user.git.commitOf(entry.to() + "^").filter(visits.commits()::contains).isEmpty()) {
      return false;
    }
    Matcher branch = STASHED_ON.matcher(entry.message());
    if (branch.lookingAt() && !branch.group(1).equals(DETACHED)) {
      return visits.branches().contains("refs/heads/" + branch.group(1));
    }
    // Other sessions are detached at the same commit. But a stash rewrites the files that it takes.
    List<String> taken =
        FileNames.split(
            user.git.bytes(
                "diff-tree",
                "-r",
                "-z",
                "--name-only",
                "--diff-filter=MD",
                entry.to() + "^",
                entry.to()));
    return taken.isEmpty()
        || own.stream()
            .flatMap(link -> taken.stream().map(path -> FileNames.resolve(link.checkout(), path)))
            .anyMatch(this::mayHaveChangedInTurn);
  }

  private boolean mayHaveChangedInTurn(Path file) {
    return Disk.attributes(file)
        .map(found -> found.lastModifiedTime().toMillis() >= turnFile.toFile().lastModified())
        .orElse(true);
  }

  /**
   * For a worktree that an earlier release made: all was there but what names the session's work.
   */
  private Seen guessStart(Seen now, Visits visits) {
    Map<String, String> refs = new HashMap<>(now.refs());
    refs.values().removeIf(tip -> visits.commits().contains(tip) && !tip.equals(base));
    return new Seen(refs, List.of());
  }

  private Visits visitsOfOthers() {
    List<Path> others = new ArrayList<>(List.of(user.common));
    Path session = UserRepository.realPathOf(copy.root);
    WorktreeLink.allIn(user.common).stream()
        .filter(link -> !link.checkout().startsWith(session))
        .forEach(link -> others.add(link.directory()));
    own.forEach(link -> others.remove(link.directory()));
    return visitsOf(others, turnFile.toFile().lastModified() / 1000);
  }

  private Visits visitsOf(List<Path> gitDirectories, long sinceSeconds) {
    Visits visits = new Visits(new HashSet<>(), new HashSet<>());
    for (Path directory : gitDirectories) {
      branchOf(directory).ifPresent(visits.branches()::add);
      String head = user.read(directory.resolve("HEAD")).strip();
      if (head.matches("\\p{XDigit}+")) {
        visits.commits().add(head);
      }
      String log = user.read(directory.resolve("logs/HEAD"));
      Reflog.valuesBefore(log).forEach(visits.commits()::add);
      for (Reflog.Entry entry : Reflog.parse(log)) {
        if (entry.seconds() >= sinceSeconds) {
          visits.commits().add(entry.to());
          entry.branches().forEach(visits.branches()::add);
        }
      }
    }
    return visits;
  }

  private Optional<String> branchOf(Path gitDirectory) {
    return user.read(gitDirectory.resolve("HEAD"))
        .lines()
        .filter(head -> head.startsWith("ref: "))
        .map(head -> head.substring("ref: ".length()))
        .findFirst();
  }

  /** The one git call of a turn that changed nothing in git. */
  private Seen see(Map<String, String> upstreamOf) {
    Map<String, String> refs = new TreeMap<>();
    byte[] list =
        user.git.bytes(
            "for-each-ref",
            "--format=%(refname) %(objectname) %(upstream)",
            "refs/heads",
            "refs/tags",
            "refs/notes",
            "refs/remotes");
    new String(list, ISO_8859_1)
        .lines()
        .map(line -> line.split(" ", -1))
        .forEach(
            fields -> {
              refs.put(fields[0], fields[1]);
              upstreamOf.put(fields[0], fields[2].startsWith("refs/remotes/") ? fields[2] : "");
            });
    return new Seen(refs, stash().stream().map(Reflog.Entry::to).toList());
  }

  private List<Reflog.Entry> stash() {
    return Reflog.parse(user.read(user.common.resolve("logs/refs/stash")));
  }

  private static Map<String, String> tipsOf(Collection<String> refs, Seen seen) {
    Map<String, String> tips = new TreeMap<>();
    refs.stream()
        .filter(seen.refs()::containsKey)
        .forEach(ref -> tips.put(ref, requireNonNull(seen.refs().get(ref))));
    return tips;
  }

  private void markTurn(boolean running) {
    GitFiles.overwrite(turnFile, running ? "running\n" : "");
  }

  private static <T> Optional<T> load(Path file, Class<T> type) {
    return Optional.of(file).filter(Files::exists).map(found -> Json.read(Disk.read(found), type));
  }

  private static void store(Path file, Object value) {
    GitFiles.write(file, new String(Json.bytes(value), ISO_8859_1));
  }
}
