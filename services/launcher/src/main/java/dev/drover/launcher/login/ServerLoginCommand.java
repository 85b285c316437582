package dev.drover.launcher.login;

import static java.util.Objects.requireNonNull;

import dev.drover.client.SignInAttempt;
import dev.drover.launcher.commands.UserInput;
import dev.drover.launcher.program.UsageException;
import dev.drover.launcher.server.KnownServers;
import dev.drover.launcher.server.ServerOptions;
import dev.drover.model.Text;
import dev.drover.model.api.TokenView;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Signs the command line in to a server, and makes that the current one. */
@Command(
    name = "login",
    description = "Sign in to a server through the browser, and send later commands to it.")
public final class ServerLoginCommand implements Callable<Integer> {
  private static final int MAX_NAME_CHARS = 64;
  private static final int MAX_CODE_CHARS = 1800;

  @Parameters(
      arity = "0..1",
      paramLabel = "URL",
      description = "The gateway, as its dashboard's address (default: the current server).")
  private @Nullable String typed;

  @Option(
      names = "--no-browser",
      description = "Print a link to open on any device, and ask for the code that it shows.")
  private boolean noBrowser;

  @Option(
      names = "--with-token",
      description = "Use a token from stdin in place of a browser. It is not stored.")
  private boolean withToken;

  @Mixin private ServerOptions local = new ServerOptions();

  @Override
  public Integer call() throws InterruptedException {
    if (noBrowser && withToken) {
      throw new UsageException("Pass --no-browser or --with-token, and not both.");
    }
    KnownServers before = KnownServers.read(local.data());
    URI url = urlAmong(before);
    if (KnownServers.isExposed(url)) {
      System.err.println("This URL has no TLS, so anyone on the network can read your token.");
    }
    SignInAttempt attempt = SignInAttempt.begin(url, machineName());
    String given = withToken ? UserInput.secret("Token") : null;
    if ("".equals(given)) {
      throw new UsageException("The first line of the input is empty. Put the token there.");
    }
    TokenView made =
        given != null
            ? attempt.redeem(attempt.grantWith(given))
            : noBrowser ? byPastedCode(attempt) : byBrowser(attempt);
    KnownServers.SignIn signIn =
        new KnownServers.SignIn(
            url,
            made.user(),
            made.role(),
            made.expiresAt(),
            made.id(),
            requireNonNull(made.token()));
    KnownServers.update(local.data(), known -> known.with(signIn));
    // The new token ends with the one that granted it.
    before
        .find(url.toString())
        .filter(old -> !old.token().equals(given))
        .ifPresent(old -> ServerLogoutCommand.revoke(old, true));
    System.err.println(
        Text.printable(
            "Signed in to %s as %s, with the role %s, until %s."
                .formatted(
                    url,
                    made.user(),
                    made.role(),
                    made.expiresAt().truncatedTo(ChronoUnit.SECONDS))));
    ServersCommand.warnIfOverridden(local);
    return 0;
  }

  private URI urlAmong(KnownServers known) {
    if (typed == null) {
      return known
          .inUse()
          .map(KnownServers.SignIn::url)
          .orElseThrow(
              () ->
                  new UsageException(
                      "Give the server's URL: drover login https://drover.example.com"));
    }
    Optional<URI> spelled = KnownServers.urlOf(typed);
    return known
        .find(typed)
        .map(KnownServers.SignIn::url)
        .or(() -> spelled)
        .orElseThrow(
            () ->
                new UsageException(
                    "The server's URL must look like https://HOST or http://HOST:PORT."));
  }

  private static TokenView byBrowser(SignInAttempt attempt) throws InterruptedException {
    try (LoopbackCallback callback = new LoopbackCallback(attempt::redeem)) {
      URI page = attempt.page(callback.port(), callback.state());
      System.err.println(
          "Go on in your browser:\n  "
              + page
              + "\nIf it is on another machine, run this again with --no-browser.");
      Browser.open(page);
      return callback.await();
    }
  }

  private static TokenView byPastedCode(SignInAttempt attempt) {
    System.err.println(
        "Open this in a browser on any device, and paste the code that it shows:\n  "
            + attempt.page());
    String code = UserInput.secret("Code");
    if (code.isEmpty() || code.length() > MAX_CODE_CHARS) {
      throw new UsageException(
          "That is not the code that the page shows. Run 'drover login' again.");
    }
    return attempt.redeem(code);
  }

  /** The page shows it, and the list of tokens. */
  private static String machineName() {
    String user = System.getProperty("user.name");
    try {
      user += "@" + InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      // A machine need not be able to resolve its own name.
    }
    return Text.oneLine(user, MAX_NAME_CHARS - 1);
  }
}
