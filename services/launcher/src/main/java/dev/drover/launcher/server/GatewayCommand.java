package dev.drover.launcher.server;

import dev.drover.gateway.Gateway;
import dev.drover.launcher.program.UsageException;
import dev.drover.platform.disk.ServiceDirectory;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.KafkaSettings;
import dev.drover.platform.secrets.Keyring;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The gateway alone. */
@Command(name = "gateway", description = "Run a gateway. All gateways need the same DROVER_TOKEN.")
public final class GatewayCommand implements Callable<Integer> {
  @Mixin private ServerOptions server = new ServerOptions();
  @Mixin private ListenOptions listen = new ListenOptions();
  @Mixin private KafkaOption kafka = new KafkaOption();

  @Override
  public Integer call() {
    ServerProcess process = new ServerProcess(server);
    KafkaSettings settings = kafka.required(process.config);
    String token =
        server
            .givenToken()
            .orElseThrow(
                () ->
                    new UsageException(
                        "A gateway needs a token. Set DROVER_TOKEN, to the same value on every gateway."));
    ServiceDirectory directory = process.claim("gateway");
    Gateway.makeRoomToStart(directory.path());
    String address = listen.host(process.config);
    Gateway gateway =
        process.listen(
            directory,
            address,
            listen.port(process.config),
            listen.publicUrl(process.config),
            token,
            server.givenKeys().orElse(Keyring.NONE));
    ServerInfo serverInfo =
        ServerInfo.of(
            address, gateway.port(), process.config, listen.publicUrl(process.config), false);
    process.keepUntilExit(serverInfo.publish(process.data));
    Cluster cluster = process.own(Cluster.connect(settings));
    process.own(gateway).start(cluster, directory.path(), false, process::onFatal);
    return process.ready("The gateway is ready at " + serverInfo.url());
  }
}
