package dev.drover.gateway.setup;

import dev.drover.gateway.control.WorkerMessenger;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.loop.Waiter;
import dev.drover.model.api.NewSession;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.SettingsLog;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;

/** Makes the parts of this package, and ties them together. */
public final class Setup {
  private final Secrets secrets;
  private final Readiness readiness;
  private final Policies policies;
  private final List<Object> features;

  public Setup(
      Context context,
      SettingsLog log,
      FleetDirectory directory,
      WorkerMessenger messenger,
      RemoteRegistry remote,
      Keyring keys,
      boolean onboardingRequired,
      Waiter waiter) {
    SettingsStore store = new SettingsStore(context, log, directory, waiter);
    Registry registry = new Registry(context, directory, remote);
    secrets = new Secrets(store, directory, keys);
    policies = new Policies(context, store);
    readiness = new Readiness(store, directory, secrets, keys, onboardingRequired);
    features =
        List.of(
            secrets,
            policies,
            readiness,
            registry,
            new Instances(directory, store),
            new Projects(store, directory),
            new Installations(store, directory, registry),
            new Logins(store, directory, messenger, secrets, keys),
            new Refreshes(store, directory, waiter));
  }

  /** The objects that this package's operations work on. */
  public List<Object> features() {
    return features;
  }

  /** Checks a new session, and fills in its project's defaults. */
  public Future<NewSession> vet(NewSession asked) {
    return readiness.vet(asked).compose(vetted -> policies.vet(vetted.approvals()).map(vetted));
  }

  /** A sentence, if this gateway's keyset cannot open all that is stored. */
  public Optional<String> keysetProblem() {
    return secrets.ownMismatch();
  }
}
