package dev.drover.launcher.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.DroverException;
import dev.drover.model.api.UserRole;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.platform.config.AccessSettings;
import dev.drover.platform.config.TextFile;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The servers that {@code drover login} has signed in to, with their tokens. They are kept in the
 * data directory with mode 0600.
 *
 * @param current where commands go when nothing else names a server. Absent for this machine's own.
 */
public record KnownServers(@Nullable URI current, List<SignIn> servers) {
  private static final String FILE = "servers.json";
  private static final KnownServers NONE = new KnownServers(null, List.of());
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)(localhost|127(\\.\\d+){3}|\\[::1])([:/].*)?");

  /** {@code id} is that of the token, and is no secret. */
  public record SignIn(
      URI url, String user, UserRole role, Instant expiresAt, String id, String token) {
    public boolean hasExpired() {
      return !expiresAt.isAfter(Instant.now());
    }

    /** Leaves out the token. */
    @Override
    public String toString() {
      return url.toString();
    }
  }

  public static KnownServers read(Path data) {
    Path file = data.resolve(FILE);
    if (!Files.exists(file)) {
      return NONE;
    }
    try {
      String text = TextFile.read(file);
      return text.isBlank()
          ? NONE
          : Json.convert(Json.parseObject(text.getBytes(UTF_8)), KnownServers.class);
    } catch (MalformedJsonException e) {
      // The parser's own message may quote a token.
      throw ErrorCode.INVALID_CONFIG.exception(
          file + " is damaged. Delete it, and sign in again with: drover login URL");
    }
  }

  /** Two commands at once both get their change in. */
  public static void update(Path data, UnaryOperator<KnownServers> change) {
    Path lock = Disk.privateDirectory(data).resolve("servers.lock");
    try (FileChannel turn = Disk.lock(lock)) {
      Disk.writeAtomically(data.resolve(FILE), Json.bytes(change.apply(read(data))), true);
    } catch (IOException e) {
      throw Disk.failure("lock", lock, e);
    }
  }

  /** Whoever starts a server by hand means to use it. A damaged file stops no server. */
  static void switchToLocal(Path data) {
    try {
      URI before = read(data).current();
      if (before != null) {
        update(data, known -> known.using(null));
        System.err.println(
            "Commands now go to this machine's server. To switch back: drover servers use "
                + before);
      }
    } catch (DroverException e) {
      System.err.println(e.getMessage());
    }
  }

  /**
   * One spelling for each server, with no user, query or fragment. It is {@code https} unless it
   * says otherwise, or is on this machine.
   */
  public static Optional<URI> urlOf(String typed) {
    String text = typed.strip();
    String full =
        text.contains("://")
            ? text
            : (LOOPBACK.matcher(text).matches() ? "http://" : "https://") + text;
    try {
      URI url = new URI(full.replaceFirst("[?#].*", "").replaceFirst("//[^/]*@", "//"));
      return url.getHost() != null
              && url.getPort() <= 65_535
              && url.getScheme().matches("(?i)https?")
          ? Optional.of(
              URI.create(
                  AccessSettings.originOf(url.toString())
                      + url.getRawPath().replaceFirst("/+$", "")))
          : Optional.empty();
    } catch (URISyntaxException e) {
      return Optional.empty();
    }
  }

  /** Whether a token for it would cross a network in the clear. */
  public static boolean isExposed(URI url) {
    return url.getScheme().equals("http") && !isOnThisMachine(url);
  }

  public static boolean isOnThisMachine(URI url) {
    return LOOPBACK.matcher(String.valueOf(url.getHost())).matches();
  }

  /** The server with that very scheme, host, port and path. The scheme may be left out. */
  public Optional<SignIn> find(String typed) {
    return (typed.contains("://")
            ? Stream.of(typed)
            : Stream.of("https://" + typed, "http://" + typed))
        .flatMap(spelling -> urlOf(spelling).stream())
        .flatMap(url -> servers.stream().filter(server -> server.url().equals(url)))
        .findFirst();
  }

  /** Like {@link #find}, and throws if there is none. */
  public SignIn named(String typed) {
    return find(typed)
        .orElseThrow(
            () ->
                ErrorCode.NOT_FOUND.exception(
                    "You are not signed in to that server. List yours with 'drover servers', or sign in with: drover login URL"));
  }

  public Optional<SignIn> inUse() {
    return servers.stream().filter(server -> server.url().equals(current)).findFirst();
  }

  public KnownServers using(@Nullable URI url) {
    return new KnownServers(url, servers);
  }

  /** It replaces any earlier sign-in to that server, and becomes the current one. */
  public KnownServers with(SignIn added) {
    return new KnownServers(
        added.url(),
        Stream.concat(without(added.url()).servers.stream(), Stream.of(added)).toList());
  }

  public KnownServers without(URI url) {
    return new KnownServers(
        url.equals(current) ? null : current,
        servers.stream().filter(server -> !server.url().equals(url)).toList());
  }
}
