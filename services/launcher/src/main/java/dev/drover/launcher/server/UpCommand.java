package dev.drover.launcher.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.platform.disk.Disk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code serve}, in the background. */
@Command(name = "up", description = "Start 'serve' in the background, and wait until it is ready.")
public final class UpCommand implements Callable<Integer> {
  @Mixin private ServerOptions server = new ServerOptions();
  @Mixin private ListenOptions listen = new ListenOptions();
  @Mixin private BrokerPortOption brokerPort = new BrokerPortOption();
  @Mixin private ConfineOption confine = new ConfineOption();

  @Override
  public Integer call() {
    Optional<Path> file = server.file(true);
    List<String> arguments = new ArrayList<>(listen.arguments());
    // Also if it is 0, which must beat the variable that the server inherits.
    arguments.add(BrokerPortOption.FLAG + "=" + brokerPort.fixed().orElse(0));
    boolean started = BackgroundServer.start(server, file, arguments, confine.isOn(), () -> {});
    ServerInfo running = ServerInfo.find(server.data()).orElseThrow();
    System.out.println(
        (started ? ServeCommand.READY : "Drover is already running at ") + running.url());
    KnownServers.switchToLocal(server.data());
    if (started) {
      file.ifPresent(path -> System.err.println("Configuration: " + path));
      ServeCommand.printLink(
          running.urlForBrowsers(),
          server
              .givenToken()
              .orElseGet(() -> new String(Disk.read(server.tokenFile()), UTF_8).strip()));
    }
    return 0;
  }
}
