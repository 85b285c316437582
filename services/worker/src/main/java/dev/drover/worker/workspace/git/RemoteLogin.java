package dev.drover.worker.workspace.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.api.GitLogin;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.config.WorkspaceSettings;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.StoredSecret;
import java.util.function.Supplier;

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
   * @param password throws if this worker cannot decrypt it
   */
  record Credential(
      String id,
      String name,
      String description,
      String url,
      String username,
      Supplier<String> password)
      implements RemoteLogin {

    static Credential configured(String name, WorkspaceSettings.Credential login) {
      return new Credential(
          name,
          name,
          "the worker's credential '%s'".formatted(name),
          login.url(),
          login.username(),
          login::password);
    }

    static Credential stored(StoredSecret secret, Keyring keys) {
      StoredSecret.Name name = secret.name();
      GitLogin login = requireNonNull(secret.git());
      String description = "%s credential '%s'".formatted(whose(name), name.label());
      return new Credential(
          name.id(),
          name.label(),
          description,
          login.url(),
          requireNonNullElse(login.username(), GitLogin.USUAL_USERNAME),
          () ->
              secret
                  .open(keys)
                  .map(bytes -> new String(bytes, UTF_8).strip())
                  .orElseThrow(
                      () ->
                          ErrorCode.KEYSET_MISMATCH.exception(
                              "This worker lacks the key %s, which %s is under. Restart it with the gateways' DROVER_KEYSET, or set the credential again."
                                  .formatted(secret.value().keyId(), description))));
    }

    private static String whose(StoredSecret.Name name) {
      if (name.owner() != null) {
        return name.owner() + "'s personal";
      }
      return name.project() != null ? "the project's" : "the cluster's";
    }
  }
}
