package dev.drover.worker.channel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.drover.agent.process.ProcessEngine;
import dev.drover.agent.sandbox.Enclosure;
import dev.drover.agent.sandbox.Sandbox;
import dev.drover.agent.sandbox.SandboxOptions;
import dev.drover.agent.sandbox.Sandboxes;
import dev.drover.agent.sandbox.SharedNetwork;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.git.CommandEnvironment;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Confinement;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Real servers, in bubblewrap and on the host. */
@Tag("tools")
class SessionPortsTest {
  private static final Map<String, String> VARIABLES = Map.of("PATH", "/usr/bin:/bin");
  private static final String IPV4 = "TCP4-LISTEN:%d,bind=127.0.0.1";
  private static final String IPV6 = "TCP6-LISTEN:%d,bind=[::1]";

  enum Place {
    OWN_NETWORK,
    HOST
  }

  private final ProcessEngine engine = ProcessEngine.create(Ids.random());
  private final Ports ports = new SessionPorts(engine);
  private final ByteArrayOutputStream received = new ByteArrayOutputStream();
  @TempDir Path work;
  private int port;

  @BeforeEach
  void choosePort() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
  }

  @AfterEach
  void closeEngine() {
    engine.close();
  }

  @ParameterizedTest
  @EnumSource
  void aServerOnIpv6AloneAnswersAfterTheClientsHalfClose(Place place) {
    Endpoint connection = connect(serve(place, IPV6, "wc -c"));

    connection.write("hello".getBytes(UTF_8));
    connection.closeInput();

    assertThat(connection.ended().join()).isEmpty();
    assertThat(received.toString(UTF_8)).isEqualTo("5\n");
  }

  @ParameterizedTest
  @EnumSource
  void aServerThatSpeaksFirstAndClosesEndsTheConnection(Place place) {
    connect(serve(place, IPV4, "echo bye")).ended().join();

    assertThat(received.toString(UTF_8)).isEqualTo("bye\n");
  }

  @ParameterizedTest
  @EnumSource
  void aPausedReaderHoldsBackTheWriterAndLosesNothing(Place place) {
    Endpoint connection = connect(serve(place, IPV4, "cat"));
    byte[] bytes = new byte[48 << 20];
    new Random(1).nextBytes(bytes);

    connection.pause();
    CompletableFuture<?> written = connection.write(bytes);
    connection.closeInput();
    await().during(Duration.ofMillis(300)).until(() -> !written.isDone());
    assertThat(received.size()).isLessThan(1 << 20);

    connection.resume();
    connection.ended().join();
    assertThat(Arrays.mismatch(received.toByteArray(), bytes)).isEqualTo(-1);
  }

  @ParameterizedTest
  @EnumSource
  void closingAPausedConnectionReachesTheServer(Place place) {
    Endpoint connection = connect(serve(place, IPV4, "cat; touch closed"));

    connection.pause();
    connection.close();

    connection.ended().join();
    await().until(() -> Files.exists(work.resolve("closed")));
  }

  @ParameterizedTest
  @EnumSource
  void aPortIsOpenedBeforeAnythingListens(Place place) {
    Site site = site(place);
    Ports.Port opened = ports.open(site, port, true);
    assertThatThrownBy(() -> connect(opened)).hasMessageContaining("on port " + port);

    listen(site, IPV4, "echo now");
    connect(opened).ended().join();
    assertThat(received.toString(UTF_8)).isEqualTo("now\n");
  }

  @Test
  void aSessionsPortIsNeitherTheWorkersNorAnotherSessions() {
    serve(Place.HOST, IPV4, "echo worker");
    serve(Place.OWN_NETWORK, IPV4, "echo other");
    Site site = site(Place.OWN_NETWORK);
    site.commands().runLimited("true", work);

    assertThatThrownBy(() -> connect(ports.open(site, port, false)))
        .hasMessageContaining("Nothing in the session takes connections");
  }

  @Test
  void onlyAnAdminOpensAPortOfTheWorkersNetwork() {
    for (Site site : List.of(site(Place.HOST), site(bubblewrap(true)))) {
      assertThatThrownBy(() -> ports.open(site, port, false))
          .hasMessageContainingAll("Only an admin", "sandbox.egress");
    }
  }

  private Endpoint connect(Ports.Port opened) {
    return opened.connect((channel, bytes) -> received.writeBytes(bytes)).join();
  }

  private Ports.Port serve(Place place, String address, String script) {
    Site site = site(place);
    listen(site, address, script);
    return ports.open(site, port, place == Place.HOST);
  }

  private void listen(Site site, String address, String script) {
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    site.start(
        site.launch(
            List.of("socat", "-d", "-d", "-t60", address.formatted(port), "SYSTEM:" + script)),
        (channel, bytes) -> log.writeBytes(bytes));
    await().until(() -> log.toString(UTF_8).contains("listening on"));
  }

  private Site site(Place place) {
    return site(place == Place.HOST ? null : bubblewrap(false));
  }

  private Site site(@Nullable Confinement confinement) {
    CommandRunner commands =
        new CommandRunner(
            engine,
            () -> new CommandEnvironment(VARIABLES, Secrets.NONE, confinement),
            Duration.ofMinutes(1));
    commands.shareNetwork(new SharedNetwork());
    return new Site(SessionId.random(), commands, work, VARIABLES);
  }

  private Confinement bubblewrap(boolean network) {
    SandboxOptions options = new SandboxOptions(network, List.of(), null, null, List.of());
    Sandbox sandbox =
        Sandboxes.of(Sandbox.Kind.BUBBLEWRAP, options, engine, "ports", System.getenv());
    sandbox.prepare(Set.of(), line -> {});
    return new Confinement(
        sandbox, new Enclosure(List.of(work), List.of(), List.of()), VARIABLES, null);
  }
}
