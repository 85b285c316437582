package dev.drover.launcher.server;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.platform.config.AccessSettings;
import dev.drover.platform.config.Config;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.kafka.KafkaSettings;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How clients on this machine find a running server. It is in the data directory with mode 0600,
 * and counts only while the server's process holds the lock beside it.
 *
 * @param kafka how to reach the embedded broker, once it is up
 * @param confined it was started with {@code --confine}
 */
public record ServerInfo(
    long pid, URI url, @Nullable KafkaSettings kafka, @Nullable Tls tls, boolean confined) {
  /** {@code certificate} is its file, and {@code publicUrl} has a name that is in it. */
  public record Tls(String certificate, @Nullable URI publicUrl) {}

  private static final String FILE = "server.json";
  private static final String LOCK = "server.lock";

  static ServerInfo of(
      String host, int port, Config config, @Nullable URI publicUrl, boolean confined) {
    AccessSettings.Tls files = config.access().tls();
    String reachable = Set.of("0.0.0.0", "::").contains(host) ? "127.0.0.1" : host;
    String authority = (reachable.contains(":") ? "[" + reachable + "]" : reachable) + ":" + port;
    return new ServerInfo(
        ProcessHandle.current().pid(),
        URI.create((files == null ? "http://" : "https://") + authority),
        null,
        files == null ? null : new Tls(files.certificate().toString(), publicUrl),
        confined);
  }

  /** That of the running server, if one runs. */
  public static Optional<ServerInfo> find(Path data) {
    Path lock = data.resolve(LOCK);
    try (FileChannel probe = FileChannel.open(lock, StandardOpenOption.READ)) {
      return isHeld(probe)
          ? Optional.of(Json.read(Files.readAllBytes(data.resolve(FILE)), ServerInfo.class))
          : Optional.empty();
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw Disk.failure("read", lock, e);
    }
  }

  /** Whether the server that ran here last was started with {@code --confine}. */
  static boolean lastWasConfined(Path data) {
    try {
      return Json.read(Files.readAllBytes(data.resolve(FILE)), ServerInfo.class).confined();
    } catch (IOException | MalformedJsonException missingOrDamaged) {
      return false;
    }
  }

  private static boolean isHeld(FileChannel lock) throws IOException {
    try {
      return lock.tryLock(0, Long.MAX_VALUE, true) == null;
    } catch (OverlappingFileLockException byThisProcess) {
      return true;
    }
  }

  /** Whether a server runs that started before the file was last written. */
  static boolean predates(Path data, Path file) {
    long written = file.toFile().lastModified();
    return written > data.resolve(FILE).toFile().lastModified()
        && written <= System.currentTimeMillis()
        && find(data).isPresent();
  }

  /** Writes it and takes the lock, which lasts until the returned channel is closed. */
  FileChannel publish(Path data) {
    write(data);
    return Disk.lock(data.resolve(LOCK));
  }

  void write(Path data) {
    Disk.writeAtomically(data.resolve(FILE), Json.bytes(this), true);
  }

  ServerInfo with(KafkaSettings embedded) {
    return new ServerInfo(pid, url, embedded, tls, confined);
  }

  /** A browser takes a certificate only under one of its names. */
  URI urlForBrowsers() {
    return tls == null ? url : requireNonNullElse(tls.publicUrl(), url);
  }
}
