package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.drover.launcher.broker.FreePorts;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import java.io.IOException;
import java.io.StringReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reading a server's Kafka and blob store from outside it. */
@Tag("tools")
class OperatorToolsIT {
  private static final String ROLE_KEYS =
      """
      <AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
      <AccessKeyId>ROLEKEY</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>
      <Expiration>2999-01-01T00:00:00Z</Expiration>
      </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>""";

  @AutoClose private static Machine machine;
  private static String brokerPort;
  private static String session;

  @BeforeAll
  static void runATurn(@TempDir Path directory) {
    machine = new Machine(directory);
    assertThat(machine.drover("kafka-config").refusal(1)).contains("drover up");
    brokerPort = "--broker-port=" + FreePorts.free(1).get(0);
    machine.drover("up", brokerPort).succeeds();
    session =
        machine
            .drover("run", "demo", "--approvals=allow", "naïve")
            .finish()
            .awaitPrinted("(s_[0-9a-f]+)");
  }

  @Test
  void kcatReadsTheLogWithSettingsThatOutlastARestart() {
    Path settings =
        Machine.write(machine.home.resolve("kcat.conf"), machine.drover("kafka-config").succeeds());
    machine.drover("down").succeeds();
    machine.drover("up", brokerPort).succeeds();

    assertThat(
            machine
                .exec("kcat", "-F", settings.toString(), "-C", "-e", "-t", "drover.events")
                .succeeds())
        .contains(session, "naïve", "turn.completed");
  }

  @Test
  void aJavaClientSignsInToo() throws Exception {
    Properties settings = new Properties();
    settings.load(new StringReader(machine.drover("kafka-config", "--java").succeeds()));

    try (Admin admin = Admin.create(settings)) {
      assertThat(admin.listTopics().names().get()).contains("drover.events");
    }
  }

  @Test
  void s3IsCalledWithAServiceAccountsRoleInTheRegionOfTheEnvironment() throws IOException {
    List<String> heard = new CopyOnWriteArrayList<>();
    HttpServer aws =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    aws.createContext(
        "/",
        exchange -> {
          heard.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write(ROLE_KEYS.getBytes(UTF_8));
          exchange.close();
        });
    aws.createContext(
        "/bucket",
        exchange -> {
          heard.add(exchange.getRequestHeaders().getFirst("Authorization"));
          exchange.sendResponseHeaders(403, -1);
          exchange.close();
        });
    aws.start();
    String url = "http://127.0.0.1:" + aws.getAddress().getPort();
    Path file =
        Machine.write(
            machine.home.resolve("s3.yaml"),
            "blobs: {s3: {bucket: bucket, endpoint: '%s'}}".formatted(url));
    try {
      Program trace =
          machine.exec(
              "env",
              "AWS_EC2_METADATA_DISABLED=true",
              "AWS_REGION=eu-north-1",
              "AWS_ENDPOINT_URL_STS=" + url,
              "AWS_ROLE_ARN=arn:aws:iam::1:role/drover",
              "AWS_WEB_IDENTITY_TOKEN_FILE="
                  + Machine.write(machine.home.resolve("jwt"), "pods-token"),
              Machine.DROVER,
              "trace",
              session,
              "--config=" + file);

      assertThat(trace.finish().err()).contains("it refused the keys");
      assertThat(heard.get(0)).contains("WebIdentityToken=pods-token");
      assertThat(heard.get(1)).contains("Credential=ROLEKEY/", "/eu-north-1/s3/");
    } finally {
      aws.stop(0);
    }
  }
}
