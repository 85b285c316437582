package dev.drover.launcher.login;

import dev.drover.client.DroverClient;
import dev.drover.launcher.program.UsageException;
import dev.drover.launcher.server.KnownServers;
import dev.drover.launcher.server.ServerOptions;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Ends a sign-in of {@code drover login}. */
@Command(
    name = "logout",
    description = "Revoke this machine's sign-in to a server, and forget the server.")
public final class ServerLogoutCommand implements Callable<Integer> {
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  @Parameters(
      arity = "0..1",
      paramLabel = "URL",
      description = "A server that 'drover servers' lists (default: the current one).")
  private @Nullable String typed;

  @Option(names = "--force", description = "Forget the server even if its token cannot be revoked.")
  private boolean force;

  @Mixin private ServerOptions local = new ServerOptions();

  @Override
  public Integer call() {
    KnownServers known = KnownServers.read(local.data());
    KnownServers.SignIn signIn =
        typed != null
            ? known.named(typed)
            : known
                .inUse()
                .orElseThrow(
                    () ->
                        new UsageException(
                            "No server that you signed in to is the current one. Name one of those in: drover servers"));
    revoke(signIn, force);
    KnownServers.update(local.data(), latest -> latest.without(signIn.url()));
    System.err.println(
        "Signed out of "
            + signIn.url()
            + "."
            + (signIn.url().equals(known.current())
                ? " Commands now go to this machine's server."
                : ""));
    return 0;
  }

  /** With {@code force}, a failure is only printed. */
  static void revoke(KnownServers.SignIn signIn, boolean force) {
    if (signIn.hasExpired()) {
      return;
    }
    try {
      DroverClient.connect(signIn.url(), signIn.token(), PATIENCE).tokens().revoke(signIn.id());
    } catch (DroverException e) {
      if (ErrorCode.UNAUTHORIZED.matches(e)) {
        return;
      }
      if (!force) {
        throw new DroverException(
            e.code(),
            "The token was not revoked. To forget it all the same, pass --force. " + e.getMessage(),
            e);
      }
      System.err.println(
          Text.printable(
              "The token was not revoked. Revoke it from elsewhere with: drover tokens revoke "
                  + signIn.id()));
    }
  }
}
