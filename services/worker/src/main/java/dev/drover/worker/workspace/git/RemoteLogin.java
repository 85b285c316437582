package dev.drover.worker.workspace.git;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.api.GitLogin;
import dev.drover.platform.config.WorkspaceSettings;
import dev.drover.platform.forge.AppTokens;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.GitCredential;
import dev.drover.platform.settings.StoredSecret;
import java.util.function.UnaryOperator;

/** How git signs in to one remote. */
public sealed interface RemoteLogin {
  RemoteLogin MACHINE = new Machine();

  /** Sessions share what has been fetched only if this is the same. */
  String id();

  /** Its name in an error. */
  String description();

  /** With whatever keys and helpers the worker's git has. */
  record Machine() implements RemoteLogin {
    @Override
    public String id() {
      return "";
    }

    @Override
    public String description() {
      return "the worker's own git login";
    }
  }

  /**
   * With nothing, and not as the worker either.
   *
   * @param reason a sentence
   */
  record Anonymous(String reason) implements RemoteLogin {
    @Override
    public String id() {
      return "/anonymous";
    }

    @Override
    public String description() {
      return "none";
    }
  }

  /**
   * With a user name and a password, which go only to repositories under {@code url}.
   *
   * @param password for a URL. It may block, and throws if it cannot be decrypted or fetched.
   */
  record Credential(
      String id,
      String name,
      String description,
      String url,
      String username,
      UnaryOperator<String> password)
      implements RemoteLogin {

    static Credential configured(String name, WorkspaceSettings.Credential login) {
      return new Credential(
          name,
          name,
          "the worker's credential '%s'".formatted(name),
          login.url(),
          login.username(),
          any -> login.password());
    }

    static Credential stored(StoredSecret secret, Keyring keys, AppTokens appTokens) {
      GitCredential stored = new GitCredential(secret);
      return new Credential(
          secret.name().id(),
          secret.name().label(),
          stored.description(),
          stored.login().url(),
          requireNonNullElse(stored.login().username(), GitLogin.USUAL_USERNAME),
          url ->
              stored
                  .asApp(keys, "worker")
                  .map(app -> AppPasswords.forUrl(appTokens, app, url))
                  .orElseGet(() -> stored.value(keys, "worker")));
    }
  }
}
