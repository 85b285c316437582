package dev.drover.launcher.access;

import dev.drover.client.TokensClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.program.EachId;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.api.TokenView;
import dev.drover.model.internal.ErrorCode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Revokes a token, or all of a user's. */
@Command(name = "revoke", description = "Revoke a token on every gateway, and end its streams.")
final class RevokeTokenCommand implements Callable<Integer> {
  @Parameters(paramLabel = "ID", description = "A token's id.")
  private List<String> named = new ArrayList<>();

  @Option(
      names = "--user",
      paramLabel = "USER",
      description = "Revoke all of this user's tokens, and sign their browsers out.")
  private @Nullable String user;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    if (named.isEmpty() == (user == null)) {
      throw new UsageException("Give a token's id, or --user. List them with: drover tokens");
    }
    TokensClient tokens = gatewayOptions.startedClient().tokens();
    // The newest first, since one that is revoked takes those with it that it has made.
    List<String> ids =
        user == null
            ? named
            : tokens.list().stream()
                .filter(token -> token.user().equals(user))
                .sorted(Comparator.comparing(TokenView::createdAt).reversed())
                .map(TokenView::id)
                .toList();
    if (ids.isEmpty()) {
      throw ErrorCode.TOKEN_NOT_FOUND.exception(
          "That user has no token. List them with: drover tokens");
    }
    EachId.run(
        ids,
        each -> {
          tokens.revoke(each);
          System.err.println("Revoked " + each + ".");
        });
    return 0;
  }
}
