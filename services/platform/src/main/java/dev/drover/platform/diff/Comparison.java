package dev.drover.platform.diff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;

import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.Text;
import dev.drover.model.api.ChangedFile;
import dev.drover.model.api.ChangedFile.Status;
import dev.drover.model.api.DiffScope;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The paths that differ between two sides, as a patch or as a list. Git compares two trees that
 * hold only those paths, so the cost follows the size of the change.
 *
 * <p>A {@code path} argument selects a file or a directory, or with null everything. A rename is
 * selected by either of its names.
 */
public final class Comparison {
  public static final String PATCH_TYPE = "text/x-diff";

  public static final String CONTENT_TYPE = "application/octet-stream";

  /** A larger file counts as binary, since matching its lines could take minutes. */
  static final long MAX_TEXT_BYTES = 16 << 20;

  /** Where a workspace keeps the files that came with prompts. They are not the session's work. */
  public static final String ATTACHMENTS = ".drover-attachments";

  /** Begins a line above the patch, where {@code git apply} ignores it. */
  private static final String OMISSION = "# Left out, as ";

  private static final Set<String> HIDDEN_NAMES = Set.of("", ".", "..", ".git", ATTACHMENTS);

  /** Past this many added and deleted files, only a rename with no edit is recognised. */
  private static final String RENAME_LIMIT = "-l1000";

  /** The compression is that of a binary patch too. */
  private static final String SETTINGS =
      "'core.bigFileThreshold=%d' 'core.looseCompression=1' 'core.splitIndex=false'"
          .formatted(MAX_TEXT_BYTES);

  /** One file, or the two names of a renamed one. */
  private record Pair(String oldPath, String path, ChangedFile file) {
    boolean isIn(@Nullable String selected) {
      return isUnder(selected, oldPath) || isUnder(selected, path);
    }
  }

  private final GitRunner git;
  private final Path temporary;
  private final List<Difference> differences;

  private Comparison(GitRunner git, Path temporary, List<Difference> differences) {
    this.git = git;
    this.temporary = temporary;
    this.differences = differences;
  }

  /** Omits what is too large to compare. Git must have both sides' blobs, and may add trees. */
  public static Comparison of(GitRunner git, Path temporary, List<Difference> differences) {
    GitRunner own =
        git.with("GIT_CONFIG_PARAMETERS", SETTINGS)
            .with("GIT_INDEX_FILE", temporary.resolve("no-index"));
    return new Comparison(
        own,
        temporary,
        withinBudget(own, withinBudget(own, differences, Difference::from), Difference::to));
  }

  /** False for an attachment, and for a path that no git tree can hold. */
  public static boolean shows(String path) {
    return Stream.of(path.toLowerCase(Locale.ROOT).split("/", -1))
        .noneMatch(HIDDEN_NAMES::contains);
  }

  public List<ChangedFile> files(@Nullable String path) {
    return Stream.concat(
            pairs().stream().filter(pair -> pair.isIn(path)).map(Pair::file),
            omissions(path).map(Comparison::unread))
        .sorted(Comparator.comparing(ChangedFile::path))
        .toList();
  }

  /** Returns a file in the temporary directory. */
  public Path patch(@Nullable String path) {
    Path patch = newFile();
    diffTree(path == null ? compared() : selectedBy(path), "-p", "--binary", "--output=" + patch);
    String notes =
        omissions(path)
            .map(
                each -> OMISSION + each.omitted() + ": " + QuotedPaths.unlessPrintable(each.path()))
            .map(line -> line + "\n")
            .collect(Collectors.joining());
    return notes.isEmpty() ? patch : joined(notes, patch);
  }

  /** One side of a changed file, as git stores it. */
  public byte[] content(String path, DiffScope.Side side) {
    Difference file =
        differences.stream()
            .filter(each -> path.equals(QuotedPaths.unlessUnicode(each.path())))
            .findFirst()
            .orElseThrow(() -> notAChangedFile(path));
    Version version = side == DiffScope.Side.OLD ? file.from() : file.to();
    if (version == null || version.isGitlink()) {
      throw ErrorCode.FILE_NOT_FOUND.exception(
          "'%s' is not a file on the %s side of the diff."
              .formatted(Text.oneLine(path, 200), side == DiffScope.Side.OLD ? "old" : "new"));
    }
    if (file.omitted() != null) {
      throw ErrorCode.CONFLICT.exception(
          "'%s' is left out of the diff, as %s."
              .formatted(Text.oneLine(path, 200), file.omitted()));
    }
    if (Long.parseLong(git.line("cat-file", "-s", version.id())) > MAX_TEXT_BYTES) {
      throw ErrorCode.TOO_LARGE.exception(
          "One side of a file is served only up to %d MiB. The patch holds a larger one."
              .formatted(MAX_TEXT_BYTES >> 20));
    }
    return git.run(new byte[0], "cat-file", "blob", version.id());
  }

  public static DroverException notAChangedFile(String path) {
    return ErrorCode.FILE_NOT_FOUND.exception(
        "'%s' is not among the changed files. Name it as the list of changes does."
            .formatted(Text.oneLine(path, 200)));
  }

  private List<Difference> compared() {
    return differences.stream().filter(each -> each.omitted() == null).toList();
  }

  /** What is omitted may be a directory that holds the path. */
  private Stream<Difference> omissions(@Nullable String path) {
    return differences.stream()
        .filter(each -> each.omitted() != null)
        .filter(each -> path == null || isUnder(path, each.path()) || isUnder(each.path(), path));
  }

  private List<Difference> selectedBy(String path) {
    if (compared().stream().allMatch(each -> isUnder(path, each.path()))) {
      return compared();
    }
    Set<String> paths = new HashSet<>();
    for (Pair pair : pairs()) {
      if (pair.isIn(path)) {
        paths.addAll(List.of(pair.oldPath(), pair.path()));
      }
    }
    return compared().stream().filter(each -> paths.contains(each.path())).toList();
  }

  /** Git prints the raw lines of all files, and then their counts in the same order. */
  private List<Pair> pairs() {
    record Raw(String header, String oldPath, String path) {}
    Iterator<String> fields = diffTree(compared(), "-z", "--raw", "--numstat").iterator();
    List<Raw> raw = new ArrayList<>();
    List<Pair> pairs = new ArrayList<>();
    while (fields.hasNext()) {
      String field = fields.next();
      if (field.startsWith(":")) {
        String oldPath = fields.next();
        raw.add(new Raw(field, oldPath, field.contains(" R") ? fields.next() : oldPath));
        continue;
      }
      Raw file = raw.get(pairs.size());
      boolean renamed = !file.oldPath().equals(file.path());
      if (renamed) {
        fields.next();
        fields.next();
      }
      List<String> counts = List.of(field.split("\t", 3));
      boolean binary = counts.get(0).equals("-");
      Difference sides = Difference.parse(file.header(), file.path());
      pairs.add(
          new Pair(
              file.oldPath(),
              file.path(),
              new ChangedFile(
                  QuotedPaths.unlessUnicode(file.path()),
                  renamed ? QuotedPaths.unlessUnicode(file.oldPath()) : null,
                  renamed ? Status.RENAMED : statusOf(sides),
                  binary ? 0 : Integer.parseInt(counts.get(0)),
                  binary ? 0 : Integer.parseInt(counts.get(1)),
                  binary,
                  null,
                  unusualMode(sides.from()),
                  unusualMode(sides.to()),
                  Ids.digest(file.header()))));
    }
    return pairs;
  }

  private List<String> diffTree(List<Difference> some, String... format) {
    List<String> command =
        new ArrayList<>(List.of("diff-tree", "-r", "-M", RENAME_LIMIT, "--ignore-submodules=none"));
    command.addAll(List.of(format));
    command.addAll(List.of(treeOf(some, Difference::from), treeOf(some, Difference::to)));
    return git.fields(command.toArray(String[]::new));
  }

  private String treeOf(List<Difference> some, Function<Difference, @Nullable Version> side) {
    PrivateIndex index = new PrivateIndex(git, newFile());
    index.put(versionsOf(some, side));
    return index.writeTree();
  }

  private Path joined(String notes, Path patch) {
    Path whole = newFile();
    try (InputStream in = Files.newInputStream(patch, NOFOLLOW_LINKS);
        OutputStream out = Files.newOutputStream(whole, CREATE_NEW)) {
      out.write(notes.getBytes(UTF_8));
      in.transferTo(out);
      return whole;
    } catch (IOException e) {
      throw Disk.failure("write", whole, e);
    }
  }

  private Path newFile() {
    return temporary.resolve(Ids.random());
  }

  private static List<Difference> withinBudget(
      GitRunner git, List<Difference> all, Function<Difference, @Nullable Version> side) {
    Map<String, Version> blobs = versionsOf(all, side);
    blobs.values().removeIf(Version::isGitlink);
    if (blobs.isEmpty()) {
      return all;
    }
    String ids =
        blobs.values().stream().map(blob -> blob.id() + "\n").collect(Collectors.joining());
    Iterator<String> answers =
        new String(git.run(ids.getBytes(UTF_8), "cat-file", "--batch-check=%(objectsize)"), UTF_8)
            .lines()
            .iterator();
    Map<String, Long> sizes = new HashMap<>();
    Map<String, String> reasons = new HashMap<>();
    for (String path : blobs.keySet()) {
      String answer = answers.next();
      if (answer.endsWith("missing")) {
        reasons.put(path, "the repository lacks its content");
      } else {
        sizes.put(path, Long.parseLong(answer));
      }
    }
    reasons.putAll(new SizeBudget().refuse(sizes));
    return all.stream()
        .map(each -> each.omitted() == null ? each.omittedAs(reasons.get(each.path())) : each)
        .toList();
  }

  private static Map<String, Version> versionsOf(
      List<Difference> some, Function<Difference, @Nullable Version> side) {
    Map<String, Version> versions = new TreeMap<>();
    for (Difference each : some) {
      Version version = side.apply(each);
      if (version != null && each.omitted() == null) {
        versions.put(each.path(), version);
      }
    }
    return versions;
  }

  private static ChangedFile unread(Difference omission) {
    return new ChangedFile(
        QuotedPaths.unlessUnicode(omission.path()),
        null,
        statusOf(omission),
        0,
        0,
        true,
        omission.omitted(),
        null,
        null,
        null);
  }

  private static @Nullable String unusualMode(@Nullable Version version) {
    return version == null || version.mode().equals(Version.FILE) ? null : version.mode();
  }

  private static Status statusOf(Difference difference) {
    Version from = difference.from();
    Version to = difference.to();
    if (from == null || to == null) {
      return from == null ? Status.ADDED : Status.DELETED;
    }
    boolean onlyMode = from.id().equals(to.id()) && from.isRegular() && to.isRegular();
    return onlyMode && !from.equals(to) ? Status.MODE : Status.MODIFIED;
  }

  static boolean isUnder(@Nullable String selected, String path) {
    return selected == null
        || (path + "/").startsWith(selected + "/")
        || selected.equals(QuotedPaths.unlessUnicode(path));
  }
}
