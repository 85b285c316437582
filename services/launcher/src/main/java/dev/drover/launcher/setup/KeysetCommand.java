package dev.drover.launcher.setup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.client.DroverClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.server.ServerOptions;
import dev.drover.model.DroverException;
import dev.drover.model.api.SecretView;
import dev.drover.model.api.WebhookView;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.secrets.Keyring;
import java.nio.file.Files;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Makes and changes keysets. */
@Command(
    name = "keyset",
    description = {
      "Make or change the keyset that encrypts secrets.",
      "With DROVER_KEYSET set, the new keyset is printed; otherwise the data directory's is changed."
    })
public final class KeysetCommand implements Callable<Integer> {
  private enum Action {
    CREATE,
    ADD,
    PRUNE
  }

  @Parameters(
      paramLabel = "ACTION",
      description =
          "create: print a new keyset. add: add a new primary key. prune: drop all other keys.")
  private Action action = Action.CREATE;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    if (action == Action.CREATE) {
      System.out.println(Keyring.NONE.withNewKey().export());
      return 0;
    }
    ServerOptions server = gatewayOptions.server();
    Optional<Keyring> given = server.givenKeys();
    if (given.isEmpty() && !Files.exists(server.keysetFile())) {
      throw ErrorCode.NO_KEYSET.exception(
          "There is no keyset in " + server.data() + ". Set DROVER_KEYSET to the one to change.");
    }
    if (given.isEmpty()) {
      // Another server's secrets say nothing of which keys this directory's still need.
      gatewayOptions.passOverCurrentServer();
    }
    Keyring keys = given.orElseGet(server::ownKeys);
    Keyring changed = action == Action.ADD ? keys.withNewKey() : pruned(keys);
    if (given.isPresent()) {
      System.out.println(changed.export());
    } else {
      Disk.writeAtomically(server.keysetFile(), (changed.export() + "\n").getBytes(UTF_8), true);
    }
    System.err.println(
        "Restart the servers with this keyset."
            + (action == Action.ADD ? " Then run: drover secrets rotate" : ""));
    return 0;
  }

  private Keyring pruned(Keyring keys) {
    DroverClient client = gatewayOptions.client();
    if (!Stream.of(
            client.secrets().list(null, null).stream().map(SecretView::keyId),
            client.webhooks().list().stream().map(WebhookView::keyId),
            keysOfTriggers(client))
        .flatMap(ids -> ids)
        .allMatch(keys.primaryId()::equals)) {
      throw ErrorCode.CONFLICT.exception(
          "Some secrets still need another key. Restart the servers with this keyset, and run: drover secrets rotate");
    }
    return keys.pruned();
  }

  /** A gateway of an earlier release has no such route, and no triggers. */
  private static Stream<String> keysOfTriggers(DroverClient client) {
    try {
      return client.automations().list().stream().flatMap(each -> Stream.ofNullable(each.keyId()));
    } catch (DroverException e) {
      if (ErrorCode.NOT_FOUND.matches(e)) {
        return Stream.empty();
      }
      throw e;
    }
  }
}
