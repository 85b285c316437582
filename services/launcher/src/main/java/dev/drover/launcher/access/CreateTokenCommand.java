package dev.drover.launcher.access;

import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.model.api.NewToken;
import dev.drover.model.api.TokenView;
import dev.drover.model.api.UserRole;
import dev.drover.model.json.Json;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Makes a named token. */
@Command(name = "create", description = "Make a token, and print it. It is shown only this once.")
final class CreateTokenCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "NAME", description = "Who or what it is for.")
  private String name = "";

  @Option(
      names = "--user",
      paramLabel = "USER",
      description =
          "The user that the token signs in (default: NAME if you are an admin, else you).")
  private @Nullable String user;

  @Option(
      names = "--role",
      paramLabel = "ROLE",
      description = "viewer, member or admin (default: member).")
  private @Nullable UserRole role;

  @Option(
      names = "--expires-in",
      paramLabel = "TIME",
      description = "Such as 12h or 30d (default: 90d).")
  private @Nullable Duration expiresIn;

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    TokenView made =
        gatewayOptions.startedClient().tokens().create(new NewToken(name, user, role, expiresIn));
    System.out.println(json ? Json.text(made) : made.token());
    System.err.println(
        "It signs %s in as %s until %s. To end that: drover tokens revoke %s"
            .formatted(
                made.user(),
                made.role(),
                made.expiresAt().truncatedTo(ChronoUnit.SECONDS),
                made.id()));
    return 0;
  }
}
