package dev.drover.launcher.rig;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.history.RecordPacking;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipInputStream;
import org.apache.kafka.common.record.internal.MemoryRecords;

/**
 * Looks for text in files as they lie on the disk: Kafka's segments, stores, logs and blobs, also
 * inside archives.
 */
public final class Haystack {
  private static final String ZSTD_MAGIC = "\050\265\057\375";

  private Haystack() {}

  /** The files that hold it, relative to the directory. */
  public static List<String> find(String needle, Path directory) {
    return filesIn(directory)
        .filter(file -> contentOf(file).contains(needle))
        .map(file -> directory.relativize(file).toString())
        .toList();
  }

  /** Files.walk would fail on a directory that goes away meanwhile. */
  private static Stream<Path> filesIn(Path path) {
    return Files.isDirectory(path, NOFOLLOW_LINKS)
        ? Disk.children(path).stream().flatMap(Haystack::filesIn)
        : Stream.of(path).filter(file -> Files.isRegularFile(file, NOFOLLOW_LINKS));
  }

  private static String contentOf(Path file) {
    String name = file.getFileName().toString();
    try (InputStream raw = Files.newInputStream(file)) {
      if (name.matches("\\d{20}\\.log")) {
        return recordsOf(raw.readAllBytes());
      }
      if (name.endsWith(".zst") || name.startsWith("replica.db")) {
        return withZstdFrames(raw.readAllBytes());
      }
      if (!name.endsWith(".zip")) {
        return new String(
            (name.endsWith(".gz") ? new GZIPInputStream(raw) : raw).readAllBytes(), ISO_8859_1);
      }
      StringBuilder all = new StringBuilder();
      for (ZipInputStream zip = new ZipInputStream(raw); zip.getNextEntry() != null; ) {
        all.append(new String(zip.readAllBytes(), ISO_8859_1));
      }
      return all.toString();
    } catch (NoSuchFileException deletedMeanwhile) {
      return "";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Of a segment of Kafka's, whose batches may be compressed. */
  private static String recordsOf(byte[] segment) {
    StringBuilder all = new StringBuilder(new String(segment, ISO_8859_1));
    for (var record : MemoryRecords.readableRecords(ByteBuffer.wrap(segment)).records()) {
      if (record.hasValue()) {
        all.append(ISO_8859_1.decode(record.value()));
      }
    }
    return all.toString();
  }

  private static String withZstdFrames(byte[] file) {
    String raw = new String(file, ISO_8859_1);
    StringBuilder all = new StringBuilder(raw);
    for (int at = raw.indexOf(ZSTD_MAGIC); at >= 0; at = raw.indexOf(ZSTD_MAGIC, at + 1)) {
      try {
        int end = at + (int) Zstd.findFrameCompressedSize(file, at);
        all.append(
            new String(RecordPacking.decompress(Arrays.copyOfRange(file, at, end)), ISO_8859_1));
      } catch (ZstdException | IllegalArgumentException spreadOverPages) {
        // Kafka has the same events, and is searched too.
      }
    }
    return all.toString();
  }
}
