package dev.drover.gateway.imports;

import static java.util.Map.entry;

import dev.drover.gateway.api.Problem;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.api.ImportManifest;
import dev.drover.model.event.Blob;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.platform.Resources;
import dev.drover.platform.blobs.Blobs;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** The uploaded zip file of an import. Nothing in it is unpacked to a path. It blocks. */
final class ImportArchive implements AutoCloseable {
  private final String blob;
  private final Resources resources;
  private final ZipFile zip;

  private ImportArchive(String blob, Resources resources, ZipFile zip) {
    this.blob = blob;
    this.resources = resources;
    this.zip = zip;
  }

  static ImportArchive open(Blobs blobs, Blob upload) {
    Resources resources = new Resources();
    try {
      Path file = resources.add(blobs.fetch(upload.blob())).file();
      return new ImportArchive(upload.blob(), resources, resources.add(new ZipFile(file.toFile())));
    } catch (IOException e) {
      resources.close();
      throw damaged();
    }
  }

  static DroverException damaged() {
    return Problem.invalid("'archive' is not a whole zip file. Upload it again.");
  }

  /** The same for the same bytes. */
  String id() {
    return blob;
  }

  /** It has yet to pass {@link ImportRules}. */
  ImportManifest manifest() {
    try (InputStream in = read(ImportManifest.ENTRY)) {
      byte[] json = in.readNBytes(ImportManifest.MAX_BYTES + 1);
      if (json.length > ImportManifest.MAX_BYTES) {
        throw ErrorCode.TOO_LARGE.exception(
            "%s takes at most %d MiB."
                .formatted(ImportManifest.ENTRY, ImportManifest.MAX_BYTES >> 20));
      }
      if (Json.read(json, Versioned.class).v() != ImportManifest.FORMAT) {
        throw ErrorCode.UPGRADE_REQUIRED.exception(
            "This gateway reads archives whose 'v' is %d. Use the same release of Drover on both sides."
                .formatted(ImportManifest.FORMAT));
      }
      return Json.read(json, ImportManifest.class);
    } catch (MalformedJsonException e) {
      throw Problem.invalid(
          "The archive's %s is not valid: %s".formatted(ImportManifest.ENTRY, e.getMessage()));
    } catch (IOException e) {
      throw damaged();
    }
  }

  /** The size that the entry claims. Read no more than that. */
  long sizeOf(String name) {
    long bytes = entry(name).getSize();
    if (bytes < 0) {
      throw damaged();
    }
    return Math.min(bytes, ImportManifest.MAX_UNPACKED_BYTES + 1);
  }

  InputStream read(String name) throws IOException {
    return zip.getInputStream(entry(name));
  }

  @Override
  public void close() {
    resources.close();
  }

  private ZipEntry entry(String name) {
    ZipEntry entry = zip.getEntry(name);
    if (entry == null || entry.isDirectory()) {
      throw Problem.invalid("The archive lacks '%s'.".formatted(Text.oneLine(name, 200)));
    }
    return entry;
  }

  private record Versioned(int v) {}
}
