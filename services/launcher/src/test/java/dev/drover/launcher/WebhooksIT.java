package dev.drover.launcher;

import static dev.drover.model.api.Delivery.State.DELIVERED;
import static dev.drover.model.api.Delivery.State.FAILED;
import static dev.drover.model.api.Delivery.State.PENDING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.standardwebhooks.exceptions.WebhookVerificationException;
import dev.drover.client.WebhooksClient;
import dev.drover.launcher.rig.Endpoint;
import dev.drover.launcher.rig.Endpoint.Message;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Grpc;
import dev.drover.launcher.rig.Haystack;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Mock;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.api.Delivery;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.NewWebhook;
import dev.drover.model.api.WebhookView;
import dev.drover.proto.v1.DeliveriesRequest;
import dev.drover.proto.v1.DeliveryList;
import dev.drover.proto.v1.SaveWebhookRequest;
import dev.drover.proto.v1.Webhook;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What webhooks send, and what becomes of a delivery that is not taken. */
@Tag("slow")
class WebhooksIT {
  @AutoClose private static Machine machine;
  private static Server server;
  private static WebhooksClient webhooks;
  @AutoClose private Endpoint endpoint;

  @BeforeAll
  static void serve(@TempDir Path directory) {
    machine =
        new Machine(directory)
            .configure(
                Mock.configuration(
                    "shell: {protocol: oneshot, command: [sh]}\nlines: {protocol: lines, command: [sh]}",
                    ""));
    server = machine.serve();
    webhooks = server.client.webhooks();
  }

  @BeforeEach
  void listen() throws IOException {
    endpoint = new Endpoint();
  }

  @AfterEach
  void removeAll() {
    webhooks.list().forEach(webhook -> webhooks.remove(webhook.id()));
  }

  private static Watched ran(String script) {
    Watched session = server.start("shell");
    session.turn(script);
    return session;
  }

  private static Delivery delivery(String webhook, Predicate<Delivery> wanted) {
    Eventually.holds(
        () -> webhooks.deliveries(webhook, null, 100).toString(),
        () -> webhooks.deliveries(webhook, null, 100).stream().anyMatch(wanted));
    return webhooks.deliveries(webhook, null, 100).stream()
        .filter(wanted)
        .findFirst()
        .orElseThrow();
  }

  @Test
  void aFinishedTurnArrivesSignedAndEarlierOnesDoNot() throws Exception {
    Watched session = ran("echo before");
    String secret = machine.drover("webhooks", "create", "ci", endpoint.url()).succeeds().strip();
    session.turn("printf 'żółw \"%s\"' 🐢");

    Message message = endpoint.await(1, session.id).get(0).verified(secret);
    assertThat(message.text("/type")).isEqualTo("turn.completed");
    assertThat(message.text("/data/status")).isEqualTo("succeeded");
    assertThat(message.text("/data/text")).contains("żółw \"🐢\"");
    assertThat(message.text("/data/agent")).isEqualTo("shell");
    assertThatThrownBy(() -> message.verified("whsec_" + "A".repeat(32)))
        .isInstanceOf(WebhookVerificationException.class);
    assertThat(delivery("ci", each -> each.state() == DELIVERED).id()).isEqualTo(message.id());
    assertThat(machine.drover("webhooks", "deliveries", "ci").succeeds())
        .contains(message.id(), "delivered", "HTTP 204");
    assertThat(endpoint.received).hasSize(1);
  }

  @Test
  void aFailureArrivesUnderTheNarrowestTypeThatTheWebhookTakes() throws IOException {
    try (Endpoint failures = new Endpoint()) {
      webhooks.save(NewWebhook.of("turns", endpoint.url(), "turn.completed"));
      webhooks.save(NewWebhook.of("failures", failures.url(), "turn.failed", "agent.failed"));
      Watched session = ran("true");
      session.turn("exit 3");
      Watched lines = server.start("lines");
      lines.prompt("exit 7");

      assertThat(endpoint.await(2, session.id))
          .extracting(each -> each.text("/type") + " " + each.text("/data/status"))
          .containsExactlyInAnyOrder("turn.completed succeeded", "turn.completed failed");
      Message failed = failures.await(1, session.id).get(0);
      assertThat(failed.text("/type")).isEqualTo("turn.failed");
      assertThat(failed.text("/data/error/message")).contains("3");
      Message exited = failures.await(1, lines.id).get(0);
      assertThat(exited.text("/type") + " " + exited.text("/data/code"))
          .isEqualTo("agent.failed 7");
      assertThat(webhooks.deliveries("failures", null, 100)).hasSize(2);
    }
  }

  @Test
  void anApprovalArrivesOnlyIfItWaitsForAPerson() {
    assertThat(server.post("/v1/policies", "{'id':'refer','otherwise':'ask'}").status())
        .isEqualTo(200);
    webhooks.save(NewWebhook.of("pager", endpoint.url()));
    for (String unattended : List.of("allow", "read-only")) {
      Watched session = server.start(NewSession.of("mock").withApprovals(unattended));
      session.turn("RUN: touch made");
      endpoint.await(1, session.id);
    }
    assertThat(webhooks.deliveries("pager", null, 100))
        .extracting(Delivery::type)
        .containsExactly("turn.completed", "turn.completed");

    for (String attended : List.of("ask", "refer")) {
      Watched session = server.start(NewSession.of("mock").withApprovals(attended));
      session.prompt("RUN: touch made");
      Message message = endpoint.await(1, session.id).get(0);
      assertThat(message.text("/type")).isEqualTo("interaction.requested");
      assertThat(message.text("/data/interaction/id")).isEqualTo(session.asked().id());
    }
  }

  @Test
  void aRefusedMessageComesAgainWithTheSameIdAndCanBeSentOnceMore() {
    webhooks.save(NewWebhook.of("ci", endpoint.answer(307).url()));
    Watched session = ran("true");
    Delivery refused = delivery("ci", each -> each.attempts() > 0);
    assertThat(refused.state()).isEqualTo(PENDING);
    assertThat(refused.outcome()).isEqualTo("HTTP 307");
    assertThat(webhooks.get("ci").pending()).isEqualTo(1);

    endpoint.answer(200);
    int attempts = delivery("ci", each -> each.state() == DELIVERED).attempts();
    assertThat(endpoint.received).as("no redirect is followed").hasSize(attempts);
    machine.drover("webhooks", "redeliver", "ci", refused.id()).succeeds();

    List<Message> all = endpoint.await(attempts + 1, session.id);
    assertThat(all).extracting(Message::id).containsOnly(refused.id());
    assertThat(all).extracting(Message::body).containsOnly(all.get(0).body());
  }

  @Test
  void aDeadEndpointDelaysNoOther() throws IOException {
    try (Endpoint dead = new Endpoint()) {
      webhooks.save(NewWebhook.of("dead", dead.answer(Endpoint.SILENCE).url()));
      webhooks.save(new NewWebhook("live", endpoint.url(), List.of(), null, true));
      Watched session = server.start("shell");
      for (int turn = 0; turn < 20; turn++) {
        session.turn("true");
      }
      dead.await(8, session.id);
      webhooks.save(NewWebhook.of("live", endpoint.url()));

      assertThat(endpoint.await(20, session.id)).extracting(Message::id).doesNotHaveDuplicates();
      assertThat(webhooks.get("dead").pending()).isEqualTo(20);
      assertThat(delivery("dead", each -> each.attempts() > 0).outcome())
          .isEqualTo("No answer within 15 s");
      assertThat(server.text(server.request("/metrics")).body())
          .containsPattern("(?m)^drover_webhook_longest_wait_seconds [1-9]\\d+\\.");
    }
  }

  @Test
  void pastAThousandPendingMessagesWaitInTheLogAndNoneIsLost() throws IOException {
    try (Endpoint live = new Endpoint()) {
      webhooks.save(NewWebhook.of("down", endpoint.answer(503).url()));
      webhooks.save(NewWebhook.of("live", live.url()));
      // A stop ends the turn of each prompt that is queued.
      for (int sessions = 0; sessions < 13; sessions++) {
        Watched session = server.start("shell");
        session.park();
        IntStream.range(0, 100).parallel().forEach(turn -> session.prompt("true"));
        session.stop();
        live.await(100, session.id);
      }
      Eventually.holds(webhooks.list()::toString, () -> webhooks.get("down").pending() >= 1000);
      assertThat(webhooks.get("down").pending()).isLessThan(1300);

      endpoint.answer(204);
      webhooks.redeliver("down", null);
      Eventually.holds(
          webhooks.list()::toString,
          () ->
              endpoint.received.stream()
                      .filter(each -> each.answered() == 204)
                      .map(Message::id)
                      .distinct()
                      .count()
                  == 1300);
      Eventually.holds(
          webhooks.list()::toString, () -> webhooks.deliveries("down", null, 3000).size() == 1000);
    }
  }

  @Test
  void anEndpointThatIsGonePausesItsWebhookAndNothingIsDropped() throws Exception {
    WebhookView first = webhooks.save(NewWebhook.of("ci", endpoint.answer(410).url()));
    Watched session = ran("true");
    Eventually.holds(webhooks.list()::toString, () -> webhooks.get("ci").paused());
    session.turn("true");
    assertThat(machine.drover("webhooks").succeeds()).contains("paused");
    assertThat(machine.drover("webhooks", "redeliver", "ci").finish().err()).contains("is paused");

    try (Endpoint moved = new Endpoint()) {
      assertThat(webhooks.save(NewWebhook.of("ci", moved.url())).secret())
          .isEqualTo(first.secret());
      for (Message message : moved.await(2, session.id)) {
        message.verified(first.secret());
      }
    }
  }

  @Test
  void theTextOfADeletedSessionIsNotSent() {
    webhooks.save(NewWebhook.of("ci", endpoint.answer(500).url()));
    Watched session = ran("echo private");
    delivery("ci", each -> each.attempts() > 0);
    server.client.delete(session.id);
    webhooks.redeliver("ci", null);

    assertThat(delivery("ci", each -> each.state() == FAILED).outcome()).contains("deleted");
    assertThat(webhooks.get("ci").failed()).isEqualTo(1);
  }

  @Test
  void aWebhookThatIsMadeAgainStartsAfresh() {
    String old = webhooks.save(NewWebhook.of("ci", endpoint.url())).secret();
    endpoint.await(1, ran("true").id);
    machine.drover("webhooks", "remove", "ci").succeeds();
    ran("true");

    assertThat(webhooks.save(NewWebhook.of("ci", endpoint.url())).secret()).isNotEqualTo(old);
    Watched later = ran("true");
    delivery("ci", each -> each.state() == DELIVERED);
    assertThat(webhooks.deliveries("ci", null, 100))
        .extracting(Delivery::session)
        .containsExactly(later.id);
  }

  @Test
  void neitherTheSecretNorTheUrlIsStoredOrLoggedInTheClear() throws Exception {
    String key = Base64.getEncoder().encodeToString("a key of twenty-four bytes".getBytes(UTF_8));
    machine
        .drover(
            "webhooks", "create", "own", endpoint.url() + "?token=planted-token", "--own-secret")
        .type("whsec_" + key + "\n")
        .succeeds();
    endpoint.await(1, ran("true").id).get(0).verified("whsec_" + key);

    assertThat(server.get("/v1/webhooks").json().toString()).doesNotContain(key);
    assertThat(server.process.err())
        .contains("saveWebhook id=own")
        .doesNotContain(key, "planted-token");
    assertThat(Haystack.find("webhook/own", machine.data)).isNotEmpty();
    assertThat(Haystack.find(key, machine.data)).isEmpty();
    assertThat(Haystack.find("planted-token", machine.data)).isEmpty();
  }

  @Test
  void grpcSavesOneAndListsItsDeliveries() {
    try (Grpc grpc = new Grpc(server)) {
      Webhook saved =
          grpc.unary(
              "SaveWebhook",
              SaveWebhookRequest.newBuilder().setUrl(endpoint.url()),
              Webhook.getDefaultInstance());
      assertThat(saved.getSecret()).startsWith("whsec_");
      ran("true");
      String id = delivery(saved.getId(), each -> each.state() == DELIVERED).id();

      DeliveriesRequest.Builder asked =
          DeliveriesRequest.newBuilder().setWebhook(saved.getId()).setState("delivered");
      assertThat(
              grpc.unary("Deliveries", asked, DeliveryList.getDefaultInstance())
                  .getDeliveries(0)
                  .getId())
          .isEqualTo(id);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {}                                          | url
          {'url':'file:///etc/passwd'}                | http or https
          {'url':'/hook'}                             | http or https
          {'url':'http://127.0.0.1:99999/'}           | http or https
          {'url':'http://me:hunter2@127.0.0.1/'}      | no user or password
          {'url':'URL','events':['turn.done']}        | turn.completed
          {'url':'URL','secret':'hunter2'}            | whsec_
          {'url':'URL','secret':'whsec_hunter2!'}     | base64
          {'url':'URL','id':'A/B'}                    | lower-case
          """)
  void aBadWebhookIsRefusedWithItsCause(String body, String cause) {
    Server.Reply reply = server.post("/v1/webhooks", body.replace("URL", endpoint.url()));
    assertThat(reply.problem()).isEqualTo("400 invalid_request");
    assertThat(reply.text("detail")).contains(cause).doesNotContain("hunter2");
    assertThat(webhooks.list()).isEmpty();
  }

  @Test
  void whatDoesNotExistIsNotFound() {
    assertThat(server.get("/v1/webhooks/none/deliveries").problem())
        .isEqualTo("404 webhook_not_found");
    webhooks.save(NewWebhook.of("ci", endpoint.url()));
    assertThat(server.post("/v1/webhooks/ci/redeliver", "{'delivery':'msg_0'}").problem())
        .isEqualTo("404 delivery_not_found");
  }
}
