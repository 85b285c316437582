package dev.drover.launcher.pull;

import dev.drover.launcher.local.LocalGit;
import dev.drover.launcher.local.Scratch;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.Text;
import dev.drover.model.api.SessionWork;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.diff.ObjectIds;
import dev.drover.platform.diff.QuotedPaths;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A session's objects in quarantine. Git checks each of them there, and the repository gets them
 * only when they are accepted.
 */
final class Intake implements AutoCloseable {
  private static final int SHA1_DIGITS = 40;
  private static final int MAX_NAME_BYTES = 255;

  private final Checkout checkout;
  private final Path objects;
  private final Scratch quarantine;
  private final LocalGit git;

  Intake(Checkout checkout) {
    this.checkout = checkout;
    this.objects = checkout.commonDirectory().resolve("objects");
    this.quarantine = Scratch.in(objects);
    this.git =
        checkout
            .git()
            .with("GIT_OBJECT_DIRECTORY", quarantine.directory())
            .with("GIT_ALTERNATE_OBJECT_DIRECTORIES", QuotedPaths.quote(FileNames.of(objects)));
  }

  /** Refuses a reply whose ids could be options, or whose blobs are too large to download. */
  static void checkForm(SessionWork work) {
    if (!Stream.concat(Stream.of(work.files()), Stream.ofNullable(work.head()))
        .allMatch(ObjectIds::isFull)) {
      throw refusal("its commits have no proper ids");
    }
    SessionWork.AgentMemory memory = work.conversation();
    if (Stream.of(work.pack(), work.lfs(), work.ignored(), memory == null ? null : memory.archive())
        .anyMatch(blob -> blob != null && blob.bytes() > SessionWork.MAX_BYTES)) {
      throw ErrorCode.TOO_LARGE.exception(
          "A pull downloads at most %d MiB at once. Fetch first, so that less is missing."
              .formatted(SessionWork.MAX_BYTES >> 20));
    }
  }

  static String formatOf(String id) {
    return id.length() == SHA1_DIGITS ? "sha1" : "sha256";
  }

  /** Sees the repository's objects and those in quarantine. */
  LocalGit git() {
    return git;
  }

  /** For other files, on the repository's file system. */
  Scratch scratch() {
    return quarantine;
  }

  void receive(SessionWork work, WorkSource source) {
    if (!formatOf(work.files()).equals(checkout.objectFormat())) {
      throw refusal(
          "its repository has %s ids, and this one has not. Pull in an empty directory"
              .formatted(formatOf(work.files())));
    }
    Path pack =
        Disk.privateDirectory(quarantine.directory().resolve("pack"))
            .resolve("pack-" + Ids.random() + ".pack");
    source.download(work.pack(), pack);
    List<String> tips =
        Stream.concat(Stream.of(work.files()), Stream.ofNullable(work.head())).toList();
    try {
      git.line("index-pack", "--strict", pack.toString());
      git.lines(
          tips,
          "rev-list",
          "--objects",
          "--quiet",
          "--missing=allow-promisor",
          "--stdin",
          "--not",
          "--all");
    } catch (DroverException e) {
      throw ErrorCode.GIT_FAILED.matches(e) ? refusal(whyUnsound(work, e)) : e;
    }
    if (!git.lines(tips, "cat-file", "--batch-check=%(objecttype)").stream()
        .allMatch("commit"::equals)) {
      throw refusal("the commits that it names are not among its objects");
    }
  }

  /**
   * The files of a commit of the session's. The pack's check has not seen the trees that the
   * repository had before, so git is also asked whether it would take each name into an index.
   */
  Tree checkedTree(@Nullable String commit) {
    Tree tree = Tree.of(git, commit);
    if (commit != null) {
      try {
        git.withIndex(quarantine.newPath()).line("read-tree", commit);
      } catch (DroverException e) {
        throw ErrorCode.GIT_FAILED.matches(e) ? refusal(e.getMessage()) : e;
      }
    }
    for (String path : tree.paths()) {
      if (Stream.of(path.split("/"))
          .anyMatch(name -> FileNames.encode(name).length > MAX_NAME_BYTES)) {
        throw refusal(
            "a file's name is too long: " + Text.abbreviate(Names.of(path), MAX_NAME_BYTES));
      }
    }
    return tree;
  }

  /** Git sees a pack once its index is there, so that goes last. */
  void accept() {
    List<Path> files = new ArrayList<>(Disk.children(quarantine.directory().resolve("pack")));
    files.sort(Comparator.comparing(file -> file.toString().endsWith(".idx")));
    for (Path file : files) {
      Path place = objects.resolve("pack").resolve(file.getFileName());
      try {
        Files.createDirectories(objects.resolve("pack"));
        Disk.moveDurably(file, place);
      } catch (IOException e) {
        throw Disk.failure("write", place, e);
      }
    }
  }

  @Override
  public void close() {
    quarantine.close();
  }

  private String whyUnsound(SessionWork work, DroverException report) {
    boolean isShallow =
        work.shallow() || git.line("rev-parse", "--is-shallow-repository").equals("true");
    return "its objects do not pass git's checks (%s). %s"
        .formatted(
            report.getMessage(),
            isShallow
                ? "A shallow history may be the cause: pull in a checkout that has the session's base, after git fetch --unshallow"
                : "If the fault is in the project's earlier history, fetch that from its origin first");
  }

  static DroverException refusal(@Nullable String clause) {
    return ErrorCode.GIT_FAILED.exception("Nothing of the session was taken, as " + clause + ".");
  }
}
