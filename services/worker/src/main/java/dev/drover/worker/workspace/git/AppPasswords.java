package dev.drover.worker.workspace.git;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.forge.AppCredential;
import dev.drover.platform.forge.AppTokens;
import java.util.concurrent.ExecutionException;

/** Gives git a GitHub App's token in place of a password. Git never gets the App's key. */
final class AppPasswords {
  private AppPasswords() {}

  /** Blocks. */
  static String forUrl(AppTokens tokens, AppCredential app, String url) {
    String repository =
        app.site()
            .repositoryAt(url)
            .orElseThrow(
                () ->
                    ErrorCode.GIT_FAILED.exception(
                        "A token of %s is for one repository, and %s is not of the form %s/OWNER/REPOSITORY."
                            .formatted(app, url, app.site().server())));
    try {
      return tokens.token(app, repository).get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof DroverException refusal
          && ErrorCode.KEYSET_MISMATCH.matches(refusal)) {
        throw refusal;
      }
      throw ErrorCode.GIT_FAILED.exception(
          String.valueOf(e.getCause() == null ? e : e.getCause().getMessage()), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw CommandRunner.interrupted();
    }
  }
}
