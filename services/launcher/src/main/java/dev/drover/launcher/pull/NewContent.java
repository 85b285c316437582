package dev.drover.launcher.pull;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Bytes;
import dev.drover.launcher.local.LocalGit;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.diff.Version;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.git.LfsPointer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * The bytes of the files that a pull will write, in a scratch directory. Git has converted their
 * line ends as the attributes and the user's settings say, and has run no filter.
 */
final class NewContent {
  static final long MAX_BYTES = 4L << 30;

  private static final int MAX_LINK_BYTES = 1023;

  private final Map<String, Path> files = new HashMap<>();
  private final Map<String, LfsPointer> pointers = new HashMap<>();
  private final SortedSet<String> unfiltered = new TreeSet<>();
  private final SortedSet<String> stillPointers = new TreeSet<>();
  private final LfsStore lfs;

  private NewContent(LfsStore lfs) {
    this.lfs = lfs;
  }

  /** {@code commit} is the session's, whose attributes count. */
  static NewContent of(
      Map<String, Version> writes, String commit, Checkout checkout, Intake intake, LfsStore lfs) {
    NewContent content = new NewContent(lfs);
    long bytes =
        intake
            .git()
            .lines(
                writes.values().stream().map(Version::id).toList(),
                "cat-file",
                "--batch-check=%(objecttype) %(objectsize)")
            .stream()
            .mapToLong(NewContent::sizeOfBlob)
            .sum();
    checkRoomFor(bytes, checkout.top());

    Path folder = Disk.privateDirectory(intake.scratch().newPath());
    LocalGit git =
        intake
            .git()
            .withIndex(intake.scratch().newPath())
            .with("GIT_DIR", checkout.gitDirectory())
            .with("GIT_WORK_TREE", folder)
            .at(folder);
    git.line("read-tree", commit);
    git.fields(
        writes.entrySet().stream()
            .map(each -> Tree.indexLine(each.getKey(), each.getValue(), 0))
            .toList(),
        "update-index",
        "-z",
        "--index-info");
    for (String line : git.fields(writes.keySet(), "checkout-index", "--temp", "-z", "--stdin")) {
      int tab = line.indexOf('\t');
      content.files.put(line.substring(tab + 1), folder.resolve(line.substring(0, tab)));
    }
    writes.forEach(content::checkLink);
    content.sortOutFilters(git, writes, checkout.settings().filters());
    checkRoomFor(
        bytes + content.pointers.values().stream().mapToLong(LfsPointer::bytes).sum(),
        checkout.top());
    return content;
  }

  /** For a link, the file holds its target. */
  Path of(String path) {
    return Optional.ofNullable(pointers.get(path))
        .flatMap(lfs::contentOf)
        .orElseGet(() -> requireNonNull(files.get(path)));
  }

  /** Those that one of the user's filters would have changed. */
  SortedSet<String> unfiltered() {
    return unfiltered;
  }

  /** LFS files whose content neither came along nor was here, or that git could not add again. */
  SortedSet<String> stillPointers() {
    return stillPointers;
  }

  private static long sizeOfBlob(String typeAndSize) {
    if (!typeAndSize.startsWith("blob ")) {
      throw Intake.refusal("one of its files has no content");
    }
    return Long.parseLong(typeAndSize.substring("blob ".length()));
  }

  private static void checkRoomFor(long bytes, Path top) {
    long free = top.toFile().getUsableSpace();
    if (bytes > Math.min(MAX_BYTES, free / 2)) {
      throw ErrorCode.TOO_LARGE.exception(
          "Nothing was pulled, as the files come to %d MiB. A pull writes at most %d MiB, and needs twice their size: %d MiB are free."
              .formatted(bytes >> 20, MAX_BYTES >> 20, free >> 20));
    }
  }

  private void checkLink(String path, Version version) {
    if (version.mode().equals(Version.LINK)) {
      long bytes = of(path).toFile().length();
      if (bytes == 0 || bytes > MAX_LINK_BYTES || Bytes.contains(Disk.read(of(path)), (byte) 0)) {
        throw Intake.refusal("the link %s has no possible target".formatted(Names.of(path)));
      }
    }
  }

  private void sortOutFilters(LocalGit git, Map<String, Version> writes, Set<String> defined) {
    List<String> regular =
        writes.entrySet().stream()
            .filter(each -> !each.getValue().mode().equals(Version.LINK))
            .map(Map.Entry::getKey)
            .toList();
    List<String> fields = git.fields(regular, "check-attr", "--cached", "-z", "--stdin", "filter");
    for (int i = 0; i < fields.size(); i += 3) {
      String path = fields.get(i);
      String filter = fields.get(i + 2);
      if (filter.equals("lfs")) {
        pointerIn(of(path))
            .ifPresent(
                pointer -> {
                  if (defined.contains(filter) && lfs.contentOf(pointer).isPresent()) {
                    pointers.put(path, pointer);
                  } else {
                    stillPointers.add(path);
                  }
                });
      } else if (defined.contains(filter)) {
        unfiltered.add(path);
      }
    }
  }

  private static Optional<LfsPointer> pointerIn(Path file) {
    return file.toFile().length() < LfsPointer.MAX_BYTES
        ? LfsPointer.parse(Disk.read(file))
        : Optional.empty();
  }
}
