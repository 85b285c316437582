package dev.drover.launcher.commands;

import dev.drover.client.DroverClient;
import dev.drover.launcher.program.TlsTrust;
import dev.drover.launcher.program.UsageException;
import dev.drover.launcher.server.BackgroundServer;
import dev.drover.launcher.server.KnownServers;
import dev.drover.launcher.server.ServerInfo;
import dev.drover.launcher.server.ServerOptions;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.SessionView;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.config.CommandWords;
import dev.drover.platform.config.Config;
import dev.drover.platform.network.Destination;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Finds the server: from flags and variables, or else the one that {@code drover login} made
 * current, or else the one that runs in the data directory.
 */
public final class GatewayOptions {
  /** {@code s_} and 24 hex digits. */
  private static final int FULL_ID_CHARS = 26;

  @Mixin ServerOptions server = new ServerOptions();

  @Option(
      names = "--url",
      paramLabel = "URL",
      defaultValue = "${env:DROVER_URL}",
      description =
          "The gateway's address (DROVER_URL; default: the current server of 'drover servers').")
  private @Nullable String url;

  private @Nullable DroverClient client;
  private @Nullable KnownServers known;

  /** The flags with which a later command finds the same server from anywhere. None is secret. */
  public List<String> flags() {
    String data = "--data=" + server.data();
    return isRemote() ? List.of(data, "--url=" + printableAddress()) : List.of(data);
  }

  /** Whether it is known by a URL, and so may not share this machine's files. */
  public boolean isRemote() {
    return (url != null && !url.isEmpty()) || signIn().isPresent();
  }

  /** For a command about the data directory's own server, whichever is the current one. */
  public void passOverCurrentServer() {
    known = known().using(null);
  }

  /** Starts a server on this machine for the agent, unless one runs or another is named. */
  public void startFor(String agent) {
    if (!isRemote()) {
      BackgroundServer.ensureFor(agent, server);
    }
  }

  /** A directory as the worker will know it. One on this machine must exist. */
  public String directory(String text, String flag) {
    Path path = CommandWords.path(text, Path.of("").toAbsolutePath());
    if (!isRemote() && !Files.isDirectory(path)) {
      throw ErrorCode.DIRECTORY_NOT_FOUND.exception(
          "The directory %s does not exist. Create it, or correct %s.".formatted(path, flag));
    }
    return path.toString();
  }

  /** For a command that sets something up, and so is of use before any server runs. */
  public DroverClient startedClient() {
    startFor("echo");
    return client();
  }

  /** The server whose remembered sign-in this command has used, if it has used one. */
  public Optional<URI> signedInTo() {
    return client == null ? Optional.empty() : signIn().map(KnownServers.SignIn::url);
  }

  public ServerOptions server() {
    return server;
  }

  public DroverClient client() {
    if (client == null) {
      client =
          DroverClient.connect(address(), token())
              .onDelay(
                  cause ->
                      System.err.println(
                          "Still trying. " + Text.printable(String.valueOf(cause.getMessage()))))
              .onProgress(new ProgressPrinter());
    }
    return client;
  }

  /** The session whose id starts with the text. The {@code s_} may be left out. */
  public SessionId session(String text) {
    String prefix = withPrefix(text);
    if (prefix.length() >= FULL_ID_CHARS && Ids.isWellFormed(prefix)) {
      return new SessionId(prefix);
    }
    List<SessionId> matches = sessionsStartingWith(text);
    if (matches.size() == 1) {
      return matches.get(0);
    }
    throw ErrorCode.SESSION_NOT_FOUND.exception(
        matches.isEmpty()
            ? "No session's id starts with '" + text + "'. List them with: drover sessions"
            : "Several sessions' ids start with '" + text + "'. Type more of the id.");
  }

  List<SessionId> sessionsStartingWith(String text) {
    String prefix = withPrefix(text);
    return client()
        .sessions(List.of(Map.entry("q", prefix), Map.entry("limit", "1000")))
        .sessions()
        .stream()
        .map(SessionView::id)
        .filter(id -> !text.isEmpty() && id.value().startsWith(prefix))
        .toList();
  }

  private static String withPrefix(String text) {
    return text.startsWith("s_") ? text : "s_" + text;
  }

  /** Where this command reaches the gateway, less any user and password. */
  public String printableAddress() {
    return address().toString().replaceFirst("//[^/]*@", "//");
  }

  /** The ports of this machine at which a browser may have signed in to a dashboard. */
  Set<Integer> dashboardPorts() {
    Stream<URI> servers =
        Stream.of(
                Stream.of(address()),
                ServerInfo.find(server.data()).map(ServerInfo::url).stream(),
                known().servers().stream().map(KnownServers.SignIn::url))
            .flatMap(some -> some);
    return Stream.concat(
            Stream.of(Config.USUAL_PORT),
            servers
                .filter(KnownServers::isOnThisMachine)
                .flatMap(each -> Destination.of(each).stream())
                .map(Destination::port))
        .collect(Collectors.toSet());
  }

  URI address() {
    Optional<KnownServers.SignIn> signIn = signIn();
    if (signIn.isPresent()) {
      return signIn.get().url();
    }
    if (url == null || url.isEmpty()) {
      ServerInfo running =
          ServerInfo.find(server.data())
              .orElseThrow(
                  () ->
                      ErrorCode.UNREACHABLE.exception(
                          "No Drover is running in %s. Start it with 'drover up', or set DROVER_URL."
                              .formatted(server.data())));
      if (running.tls() != null) {
        TlsTrust.only(Path.of(running.tls().certificate()));
      }
      return running.url();
    }
    try {
      return URI.create(url.contains("://") ? url : "http://" + url);
    } catch (IllegalArgumentException e) {
      throw new UsageException("The gateway's URL must look like http://HOST:PORT.");
    }
  }

  /**
   * A token in a variable is for the server that a variable or a flag names, or else the local one.
   */
  private Optional<KnownServers.SignIn> signIn() {
    if (server.givenToken().isPresent()) {
      return Optional.empty();
    }
    return url == null || url.isEmpty() ? known().inUse() : known().find(url);
  }

  private KnownServers known() {
    if (known == null) {
      known = KnownServers.read(server.data());
    }
    return known;
  }

  private String token() {
    return signIn()
        .map(GatewayOptions::tokenOf)
        .or(server::givenToken)
        .orElseGet(this::storedToken);
  }

  private static String tokenOf(KnownServers.SignIn signIn) {
    if (signIn.hasExpired()) {
      throw ErrorCode.UNAUTHORIZED.exception(
          "Your sign-in has expired. Sign in again with: drover login " + signIn.url());
    }
    return signIn.token();
  }

  private String storedToken() {
    try {
      return Files.readString(server.tokenFile()).strip();
    } catch (IOException e) {
      throw ErrorCode.UNAUTHORIZED.exception(
          "There is no token in %s. Set DROVER_TOKEN to yours, or sign in with 'drover login URL'. An admin makes a token with 'drover tokens create'."
              .formatted(server.tokenFile()),
          e);
    }
  }
}
