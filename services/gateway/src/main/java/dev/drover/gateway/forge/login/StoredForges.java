package dev.drover.gateway.forge.login;

import dev.drover.gateway.forge.Forge;
import dev.drover.gateway.forge.ForgeLogin;
import dev.drover.gateway.forge.Forges;
import dev.drover.gateway.forge.rest.ForgeClients;
import dev.drover.gateway.loop.Futures;
import dev.drover.platform.forge.AppTokens;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.GitCredential;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.SettingsLog;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/** Opens forges with the credentials in the settings topic. It makes no request of a forge. */
public final class StoredForges implements Forges {
  private static final String SERVICE = "gateway";

  private final Context context;
  private final SettingsLog settings;
  private final Keyring keys;
  private final ForgeClients clients;
  private final AppTokens appTokens;

  public StoredForges(
      Context context,
      SettingsLog settings,
      Keyring keys,
      ForgeClients clients,
      InstantSource clock) {
    this.context = context;
    this.settings = settings;
    this.keys = keys;
    this.clients = clients;
    appTokens = new AppTokens(clock);
  }

  @Override
  public Future<Forge> of(
      String url, SessionOwner owner, @Nullable String project, @Nullable String credential) {
    // Another gateway may have just stored a credential, or removed one.
    return Futures.attempt(() -> Future.fromCompletionStage(settings.catchUp(), context))
        .map(stored -> ForgeChoice.of(stored, url, owner, project, credential))
        .map(
            choice ->
                clients.open(
                    choice.site().kind(),
                    choice.repository(),
                    choice.site().api(),
                    loginOf(choice)));
  }

  private ForgeLogin loginOf(ForgeChoice choice) {
    GitCredential credential = choice.credential();
    return credential
        .asApp(keys, SERVICE)
        .<ForgeLogin>map(app -> new AppLogin(context, appTokens, app, choice.repository().path()))
        .orElseGet(
            () -> ForgeLogin.ofToken(credential.secret().key(), credential.value(keys, SERVICE)));
  }
}
