package dev.drover.launcher.pull;

import static java.util.Objects.requireNonNull;

import dev.drover.launcher.local.LocalGit;
import dev.drover.launcher.local.Scratch;
import dev.drover.model.SessionId;
import dev.drover.model.api.ImportManifest;
import dev.drover.model.json.Json;
import dev.drover.platform.diff.QuotedPaths;
import dev.drover.platform.diff.Version;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * Has a checkout remember what an import has uploaded from it. A later pull may replace those
 * files, since the session has gone on from them, for as long as the user leaves them as they are.
 */
public final class ImportedFiles {
  private ImportedFiles() {}

  /**
   * Notes the uploaded files as the last state that the checkout and the session share.
   *
   * @param archive the one that the session began with, from the user's current directory
   * @param isNew the session was made just now. Otherwise a pull may have noted a later state,
   *     which stays.
   */
  public static void remember(UserMachine machine, SessionId session, Path archive, boolean isNew) {
    try (Scratch scratch = Scratch.create()) {
      Map<String, Path> entries =
          Archives.unpack(archive, Long.MAX_VALUE - 1, Integer.MAX_VALUE, scratch);
      ImportManifest listed =
          Json.read(
              Disk.read(requireNonNull(entries.get(ImportManifest.ENTRY))), ImportManifest.class);
      Path directory = Links.followed(machine.directory());
      UserMachine user = machine.distrusting(directory);
      Checkout checkout =
          Checkout.around(LocalGit.in(directory, user.environment()))
              .filter(found -> listed.git() != null)
              .orElseGet(() -> user.newPlainCheckout(directory));
      SyncRefs refs = new SyncRefs(checkout, session);
      if (!isNew && refs.files().isPresent()) {
        return;
      }
      String head = listed.git() == null ? null : listed.git().head();
      LocalGit git = checkout.git().withIndex(scratch.newPath());
      if (head != null) {
        git.line("read-tree", head);
      }
      List<String> contents =
          listed.files().stream()
              .map(file -> QuotedPaths.quote(FileNames.of(contentOf(file, entries, scratch))))
              .toList();
      Iterator<String> ids =
          git.lines(contents, "hash-object", "-w", "--no-filters", "--stdin-paths").iterator();
      int digits = git.line("mktree").length();
      List<String> lines = new ArrayList<>();
      listed.deleted().forEach(path -> lines.add(Tree.indexLine(path, null, digits)));
      listed
          .files()
          .forEach(
              file ->
                  lines.add(
                      Tree.indexLine(file.path(), new Version(modeOf(file), ids.next()), digits)));
      git.fields(lines, "update-index", "-z", "--index-info");
      String tree = git.line("write-tree", "--missing-ok");
      refs.setOwn(tree, head);
      refs.setFiles(tree, head);
    }
  }

  private static Path contentOf(
      ImportManifest.File file, Map<String, Path> entries, Scratch scratch) {
    if (file.link() == null) {
      return requireNonNull(entries.get(ImportManifest.WORK + file.path()));
    }
    Path target = scratch.newPath();
    Disk.writeAtomically(target, FileNames.encode(file.link()), false);
    return target;
  }

  private static String modeOf(ImportManifest.File file) {
    return file.link() != null
        ? Version.LINK
        : file.executable() ? Version.EXECUTABLE : Version.FILE;
  }
}
