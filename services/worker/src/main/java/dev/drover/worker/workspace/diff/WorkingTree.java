package dev.drover.worker.workspace.diff;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.diff.Attributes;
import dev.drover.platform.diff.Comparison;
import dev.drover.platform.diff.Difference;
import dev.drover.platform.diff.PrivateIndex;
import dev.drover.platform.diff.QuotedPaths;
import dev.drover.platform.diff.SizeBudget;
import dev.drover.platform.diff.Version;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.git.Git;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One repository's files as a person sees them, read into an index of its own. Diffs and commits
 * both come from here, so a commit holds what the diff showed.
 *
 * <p>It differs from {@code git add --all}: the files of a nested repository are ordinary files,
 * and no bit in the user's index hides an edit. Only a submodule that {@code .gitmodules} lists
 * stays a gitlink. Paths start at the top of the repository.
 */
public final class WorkingTree {
  /** These would hide an edit, refuse a file, or write next to the user's index. */
  private static final List<String> OVERRIDES =
      List.of(
          "core.ignoreStat=false",
          "core.checkStat=default",
          "core.trustctime=true",
          "core.safecrlf=false",
          "core.sparseCheckout=false",
          "core.splitIndex=false",
          "core.untrackedCache=false",
          "index.sparse=false");

  private static final long MAX_READ_BYTES = 2L << 30;

  /**
   * So little of the budget that it costs less to read them than to ask whether they have changed.
   */
  private static final long FEW_BYTES = 16 << 20;

  private static final String UNREADABLE = "it cannot be read";

  private final Git git;
  private final Path top;
  private final String pathspec;
  private final Path indexFile;
  private final PrivateIndex index;
  private final @Nullable Reading reading;

  /** The tree or the commit that it is compared with. */
  private final @Nullable String base;

  private final Set<String> submodules = new HashSet<>();
  private final Map<String, String> omitted = new TreeMap<>();

  private final Set<String> onlyHashed = new HashSet<>();

  /**
   * Which files are read for a comparison.
   *
   * @param wanted the others are omitted
   * @param hashIsEnough for a binary file of that size
   */
  record Reading(SizeBudget budget, Predicate<String> wanted, LongPredicate hashIsEnough) {
    /** The same, for the paths of a submodule. */
    Reading inside(String submodule) {
      return new Reading(budget, path -> wanted.test(submodule + "/" + path), hashIsEnough);
    }
  }

  private WorkingTree(
      Git git,
      Path top,
      String pathspec,
      Path temporary,
      @Nullable Reading reading,
      @Nullable String base,
      List<String> settings) {
    this.git =
        git.with("GIT_WORK_TREE", top)
            .with("GIT_LITERAL_PATHSPECS", "1")
            .with("GIT_CONFIG_PARAMETERS", asParameters(settings));
    this.top = top;
    this.pathspec = pathspec;
    this.indexFile = temporary.resolve("index-" + Ids.random());
    this.index = new PrivateIndex(new WorkspaceGit(this.git), indexFile);
    this.reading = reading;
    this.base = base;
  }

  /**
   * Reads git's directory for a commit: the objects go into the repository, and a file that cannot
   * be read is a failure.
   */
  public static WorkingTree toCommit(Git git, Path temporary) {
    Path top = topOf(git);
    WorkingTree tree =
        new WorkingTree(git.at(top), top, pathspecOf(git, top), temporary, null, null, List.of());
    tree.read("HEAD");
    tree.omitted.forEach(
        (path, reason) -> {
          throw ErrorCode.CONFLICT.exception(
              "'%s' cannot be committed, as %s. Mend its permissions, or ignore it."
                  .formatted(QuotedPaths.unlessPrintable(path), reason));
        });
    return tree;
  }

  /**
   * Reads the part of {@code top} that the pathspec names, and omits each file that is too large or
   * unreadable. If the repository has no index, the files of {@code tracked} count as tracked.
   */
  static WorkingTree toCompare(
      Git git,
      Path top,
      String pathspec,
      String base,
      String tracked,
      Path temporary,
      Reading reading) {
    List<String> settings = new ArrayList<>();
    // A filter that fails then passes the file as it is, and LFS stores no copy in the repository.
    namesOf(git, "config", "-z", "--name-only", "--get-regexp", "^filter\\..*\\.required$")
        .forEach(name -> settings.add(name + "=false"));
    settings.add("lfs.storage=" + temporary.resolve("lfs"));
    settings.add("core.looseCompression=0");
    WorkingTree tree = new WorkingTree(git, top, pathspec, temporary, reading, base, settings);
    tree.read(tracked);
    return tree;
  }

  /** A user's directory may lie below the top of its repository. */
  public static Path topOf(Git git) {
    return Files.exists(git.directory().resolve(".git")) ? git.directory() : git.topLevel();
  }

  static String pathspecOf(Git git, Path top) {
    return top.equals(git.directory()) ? "." : git.run("rev-parse", "--show-prefix");
  }

  /** Stores the tree, and returns its id. */
  public String write() {
    return index.writeTree();
  }

  /** The tree's submodules, checked out or not, each with its commit. */
  Map<String, String> submodules() {
    Map<String, String> commits = new TreeMap<>();
    if (!submodules.isEmpty()) {
      PrivateIndex.entriesOf(index.git(), pathspec).stream()
          .filter(entry -> entry.version().isGitlink() && submodules.contains(entry.path()))
          .forEach(entry -> commits.put(entry.path(), entry.version().id()));
    }
    return commits;
  }

  /** The files whose blobs were not stored. */
  Set<String> onlyHashed() {
    return onlyHashed;
  }

  /** What differs from the base. A submodule is its gitlink. */
  List<Difference> differences() {
    Map<String, Difference> differences = new TreeMap<>();
    index
        .differencesFrom(requireNonNull(base), pathspec)
        .forEach(each -> differences.put(each.path(), each));
    // The index lacks what was omitted, so that looks either deleted or never there.
    omitted.forEach(
        (path, reason) ->
            differences.compute(
                path,
                (same, deleted) ->
                    new Difference(
                        path,
                        deleted == null ? null : deleted.from(),
                        Difference.UNKNOWN,
                        reason)));
    return List.copyOf(differences.values());
  }

  private void read(String tracked) {
    Set<String> declared = declaredSubmodules();
    Map<String, Version> distrusted = new HashMap<>();
    Set<String> nested = new HashSet<>();
    for (PrivateIndex.Entry entry : startIndex(tracked)) {
      String path = entry.path();
      if (entry.version().isGitlink() && declared.contains(path)) {
        submodules.add(path);
      } else if (entry.version().isGitlink() && holdsFiles(at(path))) {
        nested.add(path);
      }
      // A file that a sparse checkout leaves out has not been deleted.
      if (!entry.isPlain() && (!entry.skipsWorktree() || Files.exists(at(path), NOFOLLOW_LINKS))) {
        distrusted.put(path, entry.version());
      }
    }
    index.put(distrusted);
    index.remove(nested);
    addEdits();
    addUntracked(nested, declared);
  }

  /** A copy of the user's index knows which files are tracked, and which need not be read again. */
  private List<PrivateIndex.Entry> startIndex(String tracked) {
    Path real = git.pathOf("index");
    try {
      // With its time, so that git trusts no more of the copy than of the original.
      Files.copy(real, indexFile, StandardCopyOption.COPY_ATTRIBUTES);
      return PrivateIndex.entriesOf(index.git(), pathspec);
    } catch (IOException | DroverException missingOrDamaged) {
      Disk.delete(indexFile);
      git.with("GIT_INDEX_FILE", indexFile).ask("read-tree", tracked);
      return PrivateIndex.entriesOf(index.git(), pathspec);
    }
  }

  private Set<String> declaredSubmodules() {
    // The file may be outside a sparse checkout, or hold a conflict.
    return Stream.of("--file=" + top.resolve(".gitmodules"), "--blob=HEAD:.gitmodules")
        .flatMap(source -> git.ask("config", "-z", source, "--list").stream())
        .limit(1)
        .flatMap(settings -> Stream.of(settings.split("\0")))
        .filter(setting -> setting.matches("(?s)submodule\\.[^\n]*\\.path\n.*"))
        .map(setting -> setting.substring(setting.indexOf('\n') + 1).replaceFirst("/+$", ""))
        .collect(Collectors.toSet());
  }

  /** Brings the entries up to date with their files. */
  private void addEdits() {
    List<String> fields =
        index
            .git()
            .fields(
                "diff-files", "-z", "--name-status", "--ignore-submodules=dirty", "--", pathspec);
    List<String> gone = new ArrayList<>();
    List<String> touched = new ArrayList<>();
    List<String> moved = new ArrayList<>();
    for (int i = 0; i < fields.size(); i += 2) {
      String path = fields.get(i + 1);
      if (fields.get(i).equals("D")) {
        gone.add(path);
      } else if (submodules.contains(path) && Files.isDirectory(at(path), NOFOLLOW_LINKS)) {
        moved.add(path);
      } else {
        touched.add(path);
      }
    }
    index.remove(gone);
    index.add(moved);
    omit(add(reading == null ? touched : reallyEdited(touched), false));
  }

  /**
   * A file with only a new time must not use up the budget. Git tells by reading it, so the very
   * largest are taken for edited.
   */
  private List<String> reallyEdited(List<String> touched) {
    if (touched.stream().mapToLong(this::sizeOf).sum() <= FEW_BYTES) {
      return touched;
    }
    List<String> vast = touched.stream().filter(path -> sizeOf(path) > MAX_READ_BYTES).toList();
    index.remove(vast);
    Set<String> edited = new HashSet<>(vast);
    edited.addAll(index.git().fields("ls-files", "-z", "--modified", "--", pathspec));
    return touched.stream().filter(edited::contains).toList();
  }

  /** Git lists a nested repository as one name with a slash, until the index has a file in it. */
  private void addUntracked(Set<String> committedAsGitlinks, Set<String> declared) {
    Set<String> opened = new HashSet<>();
    Set<String> nested = committedAsGitlinks;
    List<String> untracked;
    do {
      open(nested, declared);
      opened.addAll(nested);
      untracked =
          index.git().fields("ls-files", "-z", "--others", "--exclude-standard", "--", pathspec);
      nested =
          untracked.stream()
              .filter(path -> path.endsWith("/"))
              .map(path -> path.substring(0, path.length() - 1))
              .filter(path -> !opened.contains(path))
              .collect(Collectors.toSet());
    } while (!nested.isEmpty());
    if (!opened.isEmpty()) {
      addEdits();
    }
    omit(add(untracked.stream().filter(Comparison::shows).toList(), true));
  }

  /** Enters each repository's tracked files, and a made-up one, as empty until they are read. */
  private void open(Set<String> repositories, Set<String> declared) {
    if (repositories.isEmpty()) {
      return;
    }
    Version empty = new Version(Version.FILE, index.git().line("hash-object", "-w", "--stdin"));
    Map<String, Version> entries = new TreeMap<>();
    for (String path : repositories) {
      if (declared.contains(path) && index.addWhatGitTakes(List.of(path)).isEmpty()) {
        submodules.add(path);
      } else {
        entries.put(path + "/" + Ids.random(), empty);
        trackedIn(path).forEach(file -> entries.put(path + "/" + file, empty));
      }
    }
    index.put(entries);
  }

  /** A repository may track a file that the rules ignore. One that git cannot read tracks none. */
  private List<String> trackedIn(String repository) {
    Git inner = git.with("GIT_DIR", at(repository).resolve(".git"));
    try {
      return PrivateIndex.entriesOf(new WorkspaceGit(inner), ".").stream()
          .filter(entry -> !entry.version().isGitlink())
          .map(PrivateIndex.Entry::path)
          .toList();
    } catch (DroverException e) {
      if (ErrorCode.GIT_FAILED.matches(e)) {
        return List.of();
      }
      throw e;
    }
  }

  /** Returns the files that it left as they were in the index, each with the reason. */
  private Map<String, String> add(Collection<String> paths, boolean areNew) {
    Map<String, String> left = new HashMap<>();
    Map<String, Long> sizes = new HashMap<>();
    List<String> noFiles = new ArrayList<>();
    for (String path : paths) {
      try {
        BasicFileAttributes found =
            Files.readAttributes(at(path), BasicFileAttributes.class, NOFOLLOW_LINKS);
        if (found.isRegularFile() && !Files.isReadable(at(path))) {
          left.put(path, UNREADABLE);
        } else if (found.isRegularFile() || found.isSymbolicLink()) {
          sizes.put(path, found.size());
        } else {
          noFiles.add(path);
        }
      } catch (AccessDeniedException e) {
        left.put(path, UNREADABLE);
      } catch (IOException deletedMeanwhile) {
        noFiles.add(path);
      }
    }
    index.remove(noFiles);
    if (reading == null) {
      index.add(sizes.keySet().stream().sorted().toList());
    } else {
      left.putAll(addToCompare(sizes, reading, areNew));
    }
    return left;
  }

  private Map<String, String> addToCompare(Map<String, Long> sizes, Reading how, boolean areNew) {
    Map<String, String> left = new HashMap<>();
    Map<String, Long> wanted = new TreeMap<>();
    sizes.forEach(
        (path, size) -> {
          if (how.wanted().test(path)) {
            wanted.put(path, size);
          } else {
            left.put(path, "it was not asked for");
          }
        });
    left.putAll(how.budget().refuse(wanted));
    wanted.keySet().removeAll(left.keySet());

    List<String> large = new ArrayList<>(wanted.keySet());
    large.removeIf(path -> !how.hashIsEnough().test(wanted.getOrDefault(path, 0L)));
    Attributes attributes = Attributes.of(index.git(), large);
    large.removeIf(path -> !attributes.leavesBinaryAlone(path));
    large.forEach(wanted::remove);
    if (areNew && !large.isEmpty()) {
      large.removeAll(
          UnreadFiles.enter(
              index, top, large, index.differencesFrom(requireNonNull(base), pathspec)));
    }
    onlyHashed.addAll(large);
    Stream.of(
            index.addWhatGitTakes(List.copyOf(wanted.keySet())),
            index.onlyHashing().addWhatGitTakes(large))
        .flatMap(List::stream)
        .forEach(path -> left.put(path, PrivateIndex.REFUSED));
    return left;
  }

  private void omit(Map<String, String> reasons) {
    index.remove(reasons.keySet());
    reasons.forEach(omitted::putIfAbsent);
  }

  static boolean holdsFiles(Path directory) {
    return Files.isDirectory(directory, NOFOLLOW_LINKS)
        && Files.isReadable(directory)
        && !Disk.children(directory).isEmpty();
  }

  private long sizeOf(String path) {
    try {
      return Files.readAttributes(at(path), BasicFileAttributes.class, NOFOLLOW_LINKS).size();
    } catch (IOException unreadable) {
      return 0;
    }
  }

  private Path at(String path) {
    return FileNames.resolve(top, path);
  }

  private static Stream<String> namesOf(Git git, String... arguments) {
    return git.ask(arguments).stream().flatMap(names -> Stream.of(names.split("\0")));
  }

  /** In the form of {@code GIT_CONFIG_PARAMETERS}, which quotes as a shell does. */
  private static String asParameters(List<String> settings) {
    return Stream.concat(OVERRIDES.stream(), settings.stream())
        .map(setting -> "'" + setting.replace("'", "'\\''") + "'")
        .collect(Collectors.joining(" "));
  }
}
