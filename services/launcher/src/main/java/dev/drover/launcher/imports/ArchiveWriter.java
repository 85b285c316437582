package dev.drover.launcher.imports;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.drover.model.api.ImportManifest;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.copy.ConversationFiles;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Packs what was listed into the archive that {@link ImportManifest} describes. */
final class ArchiveWriter {
  private final LocalConversation conversation;
  private final LocalWork work;
  private final Path temporary;

  ArchiveWriter(LocalConversation conversation, LocalWork work, Path temporary) {
    this.conversation = conversation;
    this.work = work;
    this.temporary = temporary;
  }

  Path write() {
    Path archive = temporary.resolve("import.zip");
    try (ZipOutputStream zip =
        new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(archive)))) {
      List<ImportManifest.File> files = new ArrayList<>();
      List<String> deleted = new ArrayList<>();
      for (LocalWork.Change change : work.changes()) {
        if (change.kind() == LocalWork.Kind.DELETED) {
          deleted.add(change.path());
        } else {
          files.add(addWork(zip, change.path()));
        }
      }
      addMemory(zip);
      LocalHistory history = work.history();
      if (history != null && history.bundle() != null) {
        add(zip, ImportManifest.BUNDLE, history.bundle());
      }
      zip.putNextEntry(new ZipEntry(ImportManifest.ENTRY));
      zip.write(
          Json.bytes(
              new ImportManifest(
                  ImportManifest.FORMAT,
                  work.directory().toString(),
                  work.subdirectory(),
                  history == null ? null : history.forManifest(),
                  files,
                  deleted,
                  List.copyOf(conversation.files.keySet()),
                  conversation.turns)));
    } catch (IOException e) {
      throw Disk.failure("write", archive, e);
    }
    return archive;
  }

  /** A link goes as its target's name, and never as what it points to. */
  private ImportManifest.File addWork(ZipOutputStream zip, String path) {
    Path file = FileNames.resolve(work.root(), path);
    try {
      if (Files.isSymbolicLink(file)) {
        return new ImportManifest.File(path, false, Files.readSymbolicLink(file).toString());
      }
      add(zip, ImportManifest.WORK + path, file);
      return new ImportManifest.File(
          path,
          Disk.isPosix(file)
              && Files.getPosixFilePermissions(file).contains(PosixFilePermission.OWNER_EXECUTE),
          null);
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    }
  }

  private void addMemory(ZipOutputStream zip) {
    Path moved = temporary.resolve("moved");
    conversation.files.forEach(
        (path, file) -> {
          try {
            ConversationFiles.relocate(
                file, moved, work.root().toString(), ImportManifest.WORKSPACE, null);
            add(zip, ImportManifest.MEMORY + path, moved);
          } catch (IOException e) {
            throw Disk.failure("read", file, e);
          }
        });
  }

  private static void add(ZipOutputStream zip, String name, Path file) throws IOException {
    zip.putNextEntry(new ZipEntry(name));
    try (InputStream in = Files.newInputStream(file, NOFOLLOW_LINKS)) {
      in.transferTo(zip);
    }
  }
}
