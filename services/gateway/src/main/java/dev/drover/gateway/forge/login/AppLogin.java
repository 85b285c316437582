package dev.drover.gateway.forge.login;

import dev.drover.gateway.forge.ForgeException;
import dev.drover.gateway.forge.ForgeLogin;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.forge.AppCredential;
import dev.drover.platform.forge.AppTokens;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Signs in to one repository as a GitHub App. */
record AppLogin(Context context, AppTokens tokens, AppCredential app, String repository)
    implements ForgeLogin {
  /** An App has an installation, and so a rate limit, for each owner of repositories. */
  @Override
  public String id() {
    return app.version() + "/" + repository.substring(0, repository.indexOf('/'));
  }

  @Override
  public Future<String> token() {
    return onLoop(tokens.token(app, repository));
  }

  @Override
  public Future<Optional<String>> botLogin() {
    return onLoop(tokens.botLogin(app)).map(Optional::of);
  }

  private Future<String> onLoop(CompletableFuture<String> answer) {
    return Future.fromCompletionStage(answer, context)
        .recover(failure -> Future.failedFuture(asForgeException(failure)));
  }

  private static ForgeException asForgeException(Throwable failure) {
    Throwable cause =
        failure instanceof CompletionException && failure.getCause() != null
            ? failure.getCause()
            : failure;
    String message = String.valueOf(cause.getMessage());
    return ErrorCode.FORGE_UNAVAILABLE.matches(cause)
        ? ForgeException.unavailable(message, null)
        : ForgeException.refused(message);
  }
}
