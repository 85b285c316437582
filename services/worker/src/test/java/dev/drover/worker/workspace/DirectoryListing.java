package dev.drover.worker.workspace;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/**
 * Reads all that is under a directory, with none of the code that checkpoints use. A name has one
 * char for each of its bytes.
 */
final class DirectoryListing {
  /** {@code content} is the mode, with a checksum of a file's bytes or with a link's target. */
  record Entry(Path file, String content, FileTime modified) {}

  private DirectoryListing() {}

  static SortedMap<String, Entry> read(Path root) {
    SortedMap<String, Entry> entries = new TreeMap<>();
    int prefix = nameOf(root).length() + 1;
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.skip(1).toList()) {
        entries.put(nameOf(file).substring(prefix), entryOf(file));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return entries;
  }

  /** A URI is the one form in which the JDK gives a path's own bytes. */
  static String nameOf(Path file) {
    String escaped = file.toUri().getRawPath().replace("+", "%2B");
    return URLDecoder.decode(escaped, ISO_8859_1).replaceFirst("/\\z", "");
  }

  private static Entry entryOf(Path file) throws IOException {
    PosixFileAttributes attributes =
        Files.readAttributes(file, PosixFileAttributes.class, NOFOLLOW_LINKS);
    String mode = PosixFilePermissions.toString(attributes.permissions());
    String content;
    if (attributes.isSymbolicLink()) {
      // The text of a path loses bytes that are not UTF-8, and its hash code does not.
      Path target = Files.readSymbolicLink(file);
      content = "link to %s (%x)".formatted(target, target.hashCode());
    } else if (attributes.isDirectory()) {
      content = "d" + mode;
    } else {
      CRC32 checksum = new CRC32();
      checksum.update(Files.readAllBytes(file));
      content = "-%s, %d bytes (%x)".formatted(mode, attributes.size(), checksum.getValue());
    }
    return new Entry(file, content, attributes.lastModifiedTime());
  }
}
