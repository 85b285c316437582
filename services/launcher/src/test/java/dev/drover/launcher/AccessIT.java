package dev.drover.launcher;

import static dev.drover.model.api.UserRole.MEMBER;
import static dev.drover.model.api.UserRole.VIEWER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.protobuf.ByteString;
import com.google.protobuf.Empty;
import com.google.protobuf.Timestamp;
import dev.drover.gateway.audit.AuditTopic;
import dev.drover.gateway.loop.EventLoop;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Frames;
import dev.drover.launcher.rig.Grpc;
import dev.drover.launcher.rig.Kafka;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.TokenIssuer;
import dev.drover.launcher.rig.Watched;
import dev.drover.launcher.server.KnownServers;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.api.AuditEntry;
import dev.drover.model.api.AuditQuery;
import dev.drover.model.api.NewFork;
import dev.drover.model.api.NewPrompt;
import dev.drover.model.api.NewSecret;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.NewToken;
import dev.drover.model.api.SecretView;
import dev.drover.model.api.SessionState;
import dev.drover.model.api.SessionView;
import dev.drover.model.api.TokenView;
import dev.drover.model.api.UserRemoval;
import dev.drover.model.api.UserView;
import dev.drover.model.event.Access;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.SessionShared;
import dev.drover.model.json.Json;
import dev.drover.platform.config.Retention;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.KafkaSettings;
import dev.drover.platform.kafka.PartitionScan;
import dev.drover.proto.remoteagent.ClientMessage;
import dev.drover.proto.remoteagent.MediaUpload;
import dev.drover.proto.remoteagent.ServerMessage;
import dev.drover.proto.remoteagent.SessionControl;
import dev.drover.proto.v1.SubscribeRequest;
import io.vertx.core.Context;
import io.vertx.grpc.common.GrpcStatus;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Users, their tokens and their sessions, on two gateways. */
@ExtendWith(Kafka.class)
class AccessIT {
  @TempDir private static Path directory;
  @AutoClose private static TokenIssuer issuer;
  @AutoClose private static Machine machine;
  private static Server one;
  private static Server two;

  @BeforeAll
  static void start(Kafka.Broker broker) throws Exception {
    issuer = new TokenIssuer();
    machine =
        new Machine(directory)
            .set("DROVER_TOKEN", "root-token")
            .configure(
                """
      kafka: {bootstrap: '%s', prefix: access-%s}
      gateway: {allowedHosts: drover.test, allowedOrigins: ['https://Tools.example.com:443/'], publicUrl: 'https://drover.example.com'}
      blobs: {directory: ../blobs}
      oidc: {issuer: '%s', clientId: drover, members: [engineers, 'user:ida']}
      limits: {sessionsPerUser: 3, requestsPerMinute: 600, uploadsPerDay: 4MiB}
      """
                    .formatted(broker.bootstrap(), Ids.random(), issuer.url));
    one = machine.serve();
    two =
        machine.serve(
            "gateway",
            "--data=" + machine.home.resolve("two"),
            "--config=" + machine.data.resolve("drover.yaml"));
  }

  @Test
  void aMembersUploadsHaveOneQuotaOnAllGateways() {
    String token = one.client.tokens().create(new NewToken("up", "uma", null, null)).token();
    byte[] file = new byte[3 << 20];
    one.with(token).client.upload(file, "image/png");

    assertThatThrownBy(() -> two.with(token).client.upload(file, "image/png"))
        .isInstanceOfSatisfying(
            DroverException.class, e -> assertThat(e.code()).isEqualTo("upload_quota_exceeded"));
    assertThat(two.client.upload(new byte[5 << 20], "image/png").bytes()).isEqualTo(5 << 20);
    try (Grpc grpc = new Grpc(two.with(token))) {
      var chat =
          grpc.connect("remoteagent.AgentGateway")
              .send(Grpc.control(SessionControl.Action.START, "echo"))
              .send(
                  ClientMessage.newBuilder()
                      .setMediaUpload(
                          MediaUpload.newBuilder().setContent(ByteString.copyFrom(file))));
      assertThat(chat.first(ServerMessage::hasError).getError()).contains("limits.uploadsPerDay");
    }
  }

  @Test
  void textThatATerminalOrAPathCannotTakeIsRefused() {
    assertThat(one.post("/v1/tokens", "{'name':'\\u001b[2J','user':'eve'}").problem())
        .isEqualTo("400 invalid_request");
    assertThat(one.post("/v1/policies/edits/try", "{'paths':['\\ud800']}").problem())
        .isEqualTo("400 invalid_request");
  }

  @Test
  void revokingATokenEndsItsStreamsOnEveryGatewayAndTheTokensThatItMade() {
    Server ann =
        two.with(machine.drover("tokens", "create", "ann", "--expires-in=1d").succeeds().strip());
    Watched session = ann.start("echo");
    TokenView child =
        ann.client.tokens().create(new NewToken("script", null, null, Duration.ofDays(9)));
    assertThat(child.expiresAt()).isEqualTo(ann.client.me().expiresAt());
    String link = ann.client.pair().code();
    String ticket =
        ann.post("/v1/tickets", "{'path':'%s'}".formatted(session.path("/events"))).text("ticket");
    try (Frames socket = ann.socket();
        Grpc grpc = new Grpc(ann)) {
      socket.ask("subscribe", "'session':'%s'", session.id);
      var rpc =
          grpc.sessions("Subscribe", dev.drover.proto.v1.Event.getDefaultInstance())
              .send(SubscribeRequest.newBuilder().setSession(session.id.value()));
      rpc.request.end();
      rpc.first(event -> true);
      var chat =
          grpc.connect("remoteagent.AgentGateway")
              .send(Grpc.control(SessionControl.Action.START, "echo"));
      chat.first(reply -> true);
      HttpResponse<Stream<String>> events =
          two.with(child.token()).stream(session.path("/events"), "");

      CompletableFuture<Server.Reply> task =
          CompletableFuture.supplyAsync(
              () ->
                  ann.post(
                      "/v1/tasks", "{'agent':'demo','payload':'x','approvals':'ask','wait':true}"));
      Eventually.holds(
          task::toString,
          () -> !ann.get("/v1/sessions?state=waiting").json().path("sessions").isEmpty());

      machine.drover("tokens", "revoke", ann.client.me().token()).succeeds();

      assertThat(socket.first(frame -> frame.has("code")).path("code").asText())
          .isEqualTo("unauthorized");
      assertThat(socket.closed.join()).isEqualTo(1008);
      assertThat(List.of(rpc.status.join(), chat.status.join()))
          .containsOnly(GrpcStatus.UNAUTHENTICATED);
      assertThat(events.body().toList()).contains(": unauthorized");
      assertThat(task.join().problem()).isEqualTo("401 unauthorized");
    }
    assertThat(List.of(ann, one.with(ann.token), one.with(child.token())))
        .allSatisfy(
            server -> assertThat(server.get("/v1/me").problem()).isEqualTo("401 unauthorized"));
    assertThat(one.post("/v1/sign-in", "{'code':'%s'}".formatted(link)).status()).isEqualTo(401);
    assertThat(withTicket(session.path("/events"), ticket)).isEqualTo(401);
    assertThat(one.process.err())
        .containsPattern(
            "(?s)admin did createToken (id=\\w+ name=ann user=ann role=member).*admin did revokeToken \\1");
    assertThat(one.process.err() + two.process.err() + one.get("/v1/tokens").json())
        .doesNotContain(ann.token, child.token());
  }

  @Test
  void aTokenExpiresIsMadeOnceForAKeyAndGivesNoMoreThanItsMakerHas() {
    String body = "{'name':'brief','expiresIn':'3s'}";
    String brief = one.post("/v1/tokens", body, "Idempotency-Key", "k").text("token");
    assertThat(two.post("/v1/tokens", body, "Idempotency-Key", "k").text("token")).isEqualTo(brief);
    assertThat(two.post("/v1/tokens", "{'name':'other'}", "Idempotency-Key", "k").problem())
        .isEqualTo("422 key_reused");
    Eventually.holds(() -> "its expiry", () -> two.with(brief).get("/v1/me").status() == 401);

    Server bob = one.as("bob", MEMBER);
    assertThat(bob.post("/v1/tokens", "{'name':'x','role':'admin'}").problem())
        .isEqualTo("403 forbidden");
    assertThat(bob.post("/v1/tokens", "{'name':'x','user':'ann'}").problem())
        .isEqualTo("403 forbidden");
    assertThat(
            Stream.of("admin", "*", "budget", "policy:x", "a b")
                .map(user -> one.post("/v1/tokens", "{'name':'%s'}".formatted(user)).status()))
        .containsOnly(400);
    assertThat(one.process.err()).containsPattern("bob .* was refused createToken");
    String other = one.as("cy", VIEWER).client.me().token();
    assertThat(bob.client.tokens().list()).extracting(TokenView::user).containsExactly("bob");
    assertThatThrownBy(() -> bob.client.tokens().revoke(other))
        .hasMessageContaining("no token with that id");
    assertThat(
            one.with(bob.token.substring(0, bob.token.length() - 8) + "00000000")
                .get("/v1/me")
                .status())
        .isEqualTo(401);
    assertThat(
            one.with(
                    one.post("/v1/sign-in", "{'code':'%s'}".formatted(bob.client.pair().code()))
                        .text("token"))
                .client
                .me()
                .user())
        .isEqualTo("bob");
  }

  @Test
  void othersFindNothingOfASessionUntilItIsSharedAndNothingAfterwards() {
    Server owner = one.as("olga", MEMBER);
    Server guest = two.as("gus", MEMBER);
    try (Frames watch = guest.socket()) {
      watch.ask("watch", "");
      Blob upload = owner.client.upload("plans".getBytes(UTF_8), "text/plain");
      Watched session = owner.start(NewSession.of("demo").withApprovals("allow"));
      session.endOf(
          owner
              .client
              .prompt(session.id, NewPrompt.of("zebrafish").withAttachments(List.of(upload)))
              .id());
      Blob attached = session.first(PromptSubmitted.class).attachments().get(0);
      Watched own = guest.start("demo");
      Supplier<List<Boolean>> found =
          () ->
              Stream.of(
                      "/v1/search?q=zebrafish",
                      "/v1/sessions",
                      "/v1/sessions?q=zebrafish",
                      "/v1/usage?groupBy=session")
                  .map(path -> guest.get(path).json().toString().contains(session.id.value()))
                  .toList();
      Runnable assertHidden =
          () -> {
            assertThat(found.get()).containsOnly(false);
            assertThat(guest.get("/v1/blobs/" + attached.blob()).problem())
                .isEqualTo("404 blob_not_found");
            assertThatThrownBy(
                    () ->
                        guest.client.prompt(
                            own.id, NewPrompt.of("x").withAttachments(List.of(attached))))
                .hasMessageContaining("no such blob");
            assertThat(guest.stream(session.path("/events"), "").statusCode()).isEqualTo(404);
          };
      assertHidden.run();

      assertThat(machine.drover("share", session.id.value(), "*").succeeds())
          .containsPattern("olga +owner\\n\\* +view");
      assertThat(guest.client.download(attached)).asString(UTF_8).isEqualTo("plans");
      assertThat(found.get()).containsOnly(true);
      assertThat(
              watch
                  .first(frame -> frame.at("/session/id").asText().equals(session.id.value()))
                  .at("/session/sharedWith/*")
                  .asText())
          .isEqualTo("view");
      HttpResponse<Stream<String>> events = guest.stream(session.path("/events"), "");

      owner.client.share(session.id, "*", Access.NONE);
      assertThat(events.body().toList())
          .contains(": access_changed")
          .noneMatch(line -> line.contains("\"none\""));
      assertThat(watch.first(frame -> frame.has("code")).path("code").asText())
          .isEqualTo("access_changed");
      assertHidden.run();
      assertThat(session.all(SessionShared.class))
          .extracting(SessionShared::by)
          .containsExactly("admin", "olga");

      owner.post(session.path("/handoff"), "{'user':'gus'}");
      assertThat(guest.post(session.path("/handoff"), "{'user':'eve'}").problem())
          .isEqualTo("403 forbidden");
      guest.client.resume(session.id, null);
      assertThat(session.first(SessionResumed.class).by()).isEqualTo("gus");
      assertThat(guest.client.fork(session.id, Json.convert(Json.object(), NewFork.class)).owner())
          .isEqualTo("gus");

      owner.client.share(session.id, "*", Access.VIEW);
      var withdrawal = machine.drover("share", session.id.value(), "gus", "none");
      assertThat(withdrawal.succeeds()).doesNotContainPattern("gus +control");
      assertThat(withdrawal.err()).contains("gus can still view it, as everyone can.");
      owner.client.share(session.id, "*", Access.NONE);
    }
  }

  @Test
  void aTokenWithHundredsOfGroupsWorksOnEveryFaceAndNoOtherTokenErasesThem() {
    List<String> groups =
        Stream.generate(() -> UUID.randomUUID().toString()).limit(400).sorted().toList();
    Instant now = Instant.now();
    Server ida =
        one.with(
            issuer.token(
                "ida",
                now,
                Map.of("groups", groups, "name", "Ida Ito", "email", "ida@example.com")));
    assertThat(ida.token.length()).isGreaterThan(16 * 1024);

    assertThat(ida.client.me().groups()).isEqualTo(groups);
    assertThat(ida.get("/v1/me").text("gitName")).isEqualTo("Ida Ito");
    try (Frames byHeader = ida.socket();
        Frames byFrame = ida.anonymousSocket();
        Grpc grpc = new Grpc(ida)) {
      byFrame.ask("auth", "'token':'%s'", ida.token);
      assertThat(List.of(byHeader, byFrame))
          .allSatisfy(
              socket ->
                  assertThat(socket.ask("me", "").at("/result/user").asText()).isEqualTo("ida"));
      assertThat(
              grpc.unary(
                      "Me", Empty.newBuilder(), dev.drover.proto.v1.Identity.getDefaultInstance())
                  .getGroupsList())
          .isEqualTo(groups);
    }
    assertThatThrownBy(() -> one.with("x".repeat(66_000)).client.me())
        .hasMessageContaining("fewer groups");

    assertThat(
            two.with(issuer.token("ida", now.minusSeconds(60), Map.of("groups", List.of())))
                .client
                .me()
                .groups())
        .isEqualTo(groups);
    assertThat(two.with(issuer.token("ida", now.plusSeconds(1), Map.of())).client.me().groups())
        .isEqualTo(groups);
    assertThat(
            two.with(issuer.token("ida", now, Map.of("_claim_names", Map.of("groups", "src1"))))
                .get("/v1/me")
                .text("detail"))
        .contains("left your groups out");
  }

  @Test
  void aProfileComesBeforeTheProviderUntilItIsCleared() {
    Server pia =
        one.with(
            issuer.token(
                "pia",
                Instant.now(),
                Map.of("groups", "engineers", "name", "Pia P", "email", "pia@example.com")));

    assertThat(
            pia.patch("/v1/me", "{'gitName':' Pía ','gitEmail':'p@example.org'}").text("gitName"))
        .isEqualTo("Pía");
    assertThat(pia.patch("/v1/me", "{'gitName':'Eve','gitEmail':'a@b>\\nx'}").problem())
        .isEqualTo("400 invalid_request");
    Server.Reply cleared = two.with(pia.token).patch("/v1/me", "{'gitEmail':null}");
    assertThat(List.of(cleared.text("gitName"), cleared.text("gitEmail")))
        .containsExactly("Pía", "pia@example.com");
    try (Grpc grpc = new Grpc(pia)) {
      var change = dev.drover.proto.v1.ProfileChange.newBuilder().setGitName("");
      assertThat(
              grpc.unary("UpdateProfile", change, dev.drover.proto.v1.Identity.getDefaultInstance())
                  .getGitName())
          .isEqualTo("Pia P");
    }
  }

  @Test
  void removingALeaverEndsAllThatTheyHaveOnEveryGatewayAndKeepsTheHistory() {
    String name = "org/lea@example.com";
    Map<String, ?> engineer = Map.of("groups", List.of("engineers"));
    Instant before = Instant.now().minusSeconds(30);
    Server lea = two.with(issuer.token(name, before, engineer));
    Server script =
        two.with(lea.client.tokens().create(new NewToken("script", null, null, null)).token());
    Server other = one.as("otto", MEMBER);
    for (Server user : List.of(one.with(lea.token), other)) {
      user.client
          .secrets()
          .set(
              NewSecret.ofAgent("demo", "MY_KEY", "hunter2-of-" + user.client.me().user())
                  .asPersonal());
    }
    Watched session = lea.start("demo");
    Watched others = other.start("demo");
    String link = lea.client.pair().code();
    lea.get("/v1/users");
    assertThat(one.client.users().list())
        .contains(new UserView(name, MEMBER, null, null, List.of(), 1, 1, 1, null));

    try (Frames socket = lea.socket()) {
      socket.ask("watch", "");
      assertThat(machine.drover("users", "remove", name).succeeds())
          .contains("Tokens revoked: 1. Credentials deleted: 1. Sessions stopped: 1.");
      assertThat(socket.closed.join()).isEqualTo(1008);
    }

    assertThat(List.of(lea, script, one.with(lea.token)))
        .allSatisfy(
            server -> assertThat(server.get("/v1/me").problem()).isEqualTo("401 unauthorized"));
    assertThat(two.post("/v1/sign-in", "{'code':'%s'}".formatted(link)).status()).isEqualTo(401);
    assertThat(one.watch(session.id).until(view -> view.state() == SessionState.STOPPED).owner())
        .isEqualTo(name);
    assertThat(others.view().state()).isNotEqualTo(SessionState.STOPPED);
    assertThat(machine.drover("users").succeeds())
        .containsPattern("lea@example.com +removed +- +- +0 +0 +0")
        .containsPattern("otto +member +- +- +1 +1 +1");
    assertThat(two.client.users().remove(name))
        .isEqualTo(new UserRemoval(name, 0, 0, List.of(), List.of()));
    assertThatThrownBy(() -> one.client.users().remove("admin"))
        .hasMessageContaining("cannot be removed");
    assertThatThrownBy(() -> one.client.users().remove("Otto"))
        .hasMessageContaining("no user 'Otto'");
    assertThat(
            lea.with(issuer.token(name, Instant.now().plusSeconds(1), engineer)).client.me().user())
        .isEqualTo(name);

    assertThat(two.client.users().audit(new AuditQuery(name, before, null, null, null)).entries())
        .extracting(entry -> entry.action() + " " + entry.outcome())
        .containsExactly("users refused", "pair done", "setSecret done", "createToken done");
    assertThat(machine.drover("audit", "--user=admin", "--from=1h", "--limit=2").succeeds())
        .containsPattern("admin +removeUser +done +user=org/lea@example.com tokens=1 credentials=1")
        .hasLineCount(3);
    assertThat(two.get("/v1/audit?limit=1000").json().toString())
        .contains("MY_KEY")
        .doesNotContain("hunter2", script.token, link);
    assertThat(two.get("/v1/audit?from=yesterday").text("detail")).contains("'from'");
    try (Grpc grpc = new Grpc(two)) {
      var query =
          dev.drover.proto.v1.AuditQuery.newBuilder()
              .setUser(name)
              .setLimit(1)
              .setFrom(Timestamp.newBuilder().setSeconds(before.getEpochSecond()));
      assertThat(
              grpc.unary("ReadAudit", query, dev.drover.proto.v1.AuditPage.getDefaultInstance())
                  .getEntries(0)
                  .getReason())
          .isEqualTo("forbidden");
    }
  }

  @Test
  void theCommandLineSignsInOnAnyGatewayAndRemembersEachServer(@TempDir Path elsewhere) {
    Server browser = two.with(issuer.token("cli", Instant.now(), Map.of("groups", "engineers")));
    UnaryOperator<String> grant =
        challenge ->
            browser
                .post(
                    "/v1/sign-in/grants", "{'challenge':'%s','name':'laptop'}".formatted(challenge))
                .text("code");
    try (Machine laptop =
        new Machine(elsewhere)
            .install("browser", "echo \"$1\" > \"$HOME/opened\"")
            .set("BROWSER", "browser")) {
      Program login = laptop.drover("login", one.url + "/#/sessions");
      String callback =
          "http://127.0.0.1:%s/callback?code=%s&state="
              .formatted(
                  login.awaitPrinted("&port=(\\d+)&"),
                  grant.apply(login.awaitPrinted("challenge=([\\w-]+)&")));
      String state = login.awaitPrinted("&state=(\\w+)\n");
      assertThat(one.text(HttpRequest.newBuilder(URI.create(callback + "guess"))).statusCode())
          .isEqualTo(400);
      assertThat(one.text(HttpRequest.newBuilder(URI.create(callback + state))).body())
          .contains("signed in as cli");
      login.succeeds();
      assertThat(laptop.home.resolve("opened"))
          .content()
          .startsWith(one.url + "/#/authorize?")
          .contains(state);
      assertThat(laptop.drover("profile", "--git-name=C. Li").succeeds())
          .containsPattern("User +cli\n(?s).*Git name +C. Li\n");

      Program pasted = laptop.drover("login", two.url.toString(), "--no-browser");
      pasted.type(grant.apply(pasted.awaitPrinted("challenge=([\\w-]+)&")) + "\r\n").succeeds();
      String replaced = KnownServers.read(laptop.data).inUse().orElseThrow().token();
      laptop.drover("login", two.url.toString(), "--with-token").type(two.token + "\n").succeeds();
      assertThat(two.with(replaced).get("/v1/me").status()).isEqualTo(401);
      assertThat(laptop.data.resolve("servers.json")).content().doesNotContain(two.token);
      assertThat(laptop.drover("profile").succeeds()).containsPattern("User +admin");
      assertThat(laptop.drover("profile", "--url=" + one.url).succeeds())
          .containsPattern("User +cli");
      two.client.tokens().revoke(KnownServers.read(laptop.data).inUse().orElseThrow().id());
      assertThat(laptop.drover("sessions").refusal(1)).contains("drover login " + two.url);
      laptop.drover("servers", "use", one.url.getAuthority()).succeeds();
      assertThat(laptop.drover("servers").succeeds())
          .containsPattern("\\* +" + one.url + " +cli +member");

      laptop.set("DROVER_TOKEN", "for-a-local-server");
      assertThat(laptop.drover("status").refusal(1)).contains("No Drover is running");
      String token = KnownServers.read(laptop.data).inUse().orElseThrow().token();
      laptop.drover("logout").succeeds();
      assertThat(one.with(token).get("/v1/me").status()).isEqualTo(401);
      assertThat(KnownServers.read(laptop.data).servers())
          .extracting(KnownServers.SignIn::url)
          .containsExactly(two.url);
    }
  }

  @Test
  void onlyExpiredEntriesLeaveTheAuditTopic(Kafka.Broker broker) {
    Context loop = EventLoop.start();
    Retention oneDay =
        new Retention(null, null, null, Duration.ofMillis(100), null, null, Duration.ofDays(1));
    try (Cluster cluster =
            Cluster.connect(
                new KafkaSettings(broker.bootstrap(), "audit-" + Ids.random(), 1, null, Map.of()));
        AuditTopic topic = AuditTopic.open(loop, cluster, oneDay, InstantSource.system())) {
      for (int hours : List.of(26, 25, 23)) {
        Instant at = Instant.now().minus(Duration.ofHours(hours));
        loop.runOnContext(
            ignored ->
                topic.append(
                    new AuditEntry(
                        at, "ann", null, null, "pair", AuditEntry.Outcome.DONE, null, Map.of())));
      }
      TopicPartition partition = new TopicPartition(cluster.topics().audit(), 0);

      Eventually.holds(
          () -> "a trim of the first two",
          () ->
              PartitionScan.endOf(cluster, partition) == 3
                  && PartitionScan.startOf(cluster, partition) == 2);
    } finally {
      loop.owner().close().await();
    }
  }

  @Test
  void aTicketServesOnePathWithItsMakersRights() {
    Server tia = one.as("tia", MEMBER);
    String own = tia.start("echo").path("/events");
    String others = one.start("echo").path("/events");
    UnaryOperator<String> ticketFor =
        path -> tia.post("/v1/tickets", "{'path':'%s'}".formatted(path)).text("ticket");
    String ticket = ticketFor.apply(own);

    assertThat(withTicket(own, ticket)).isEqualTo(200);
    assertThat(withTicket("/v1/me", ticket)).isEqualTo(401);
    assertThat(withTicket(others, ticketFor.apply(others))).isEqualTo(404);
    assertThat(two.with(ticket).get(own).status()).isEqualTo(401);
    assertThat(two.post("/v1/sign-in", "{'code':'%s'}".formatted(ticket)).status()).isEqualTo(401);
  }

  @Test
  void aUserIsLimitedInSessionsAndRequestsAndNobodyElseFeelsIt() {
    Server max = one.as("max", MEMBER);
    List<Server.Reply> made =
        IntStream.range(0, 8)
            .mapToObj(
                n ->
                    CompletableFuture.supplyAsync(
                        () -> max.post("/v1/sessions", "{'agent':'demo'}"),
                        task -> new Thread(task).start()))
            .toList()
            .stream()
            .map(CompletableFuture::join)
            .toList();
    assertThat(made.stream().filter(reply -> reply.status() == 201)).hasSizeBetween(1, 3);
    Server.Reply refused =
        Stream.generate(() -> max.post("/v1/sessions", "{'agent':'demo'}"))
            .limit(3)
            .filter(reply -> reply.status() != 201)
            .findFirst()
            .orElseThrow();
    assertThat(refused.problem()).isEqualTo("429 too_many_sessions");
    assertThat(refused.headers().firstValue("Retry-After")).isEmpty();
    List<SessionView> open = max.client.sessions(List.of()).sessions();
    assertThat(open).hasSize(3);
    max.watch(open.get(0).id()).stop();
    assertThat(max.post("/v1/sessions", "{'agent':'demo'}").status()).isEqualTo(201);

    HttpResponse<String> limited =
        Stream.generate(() -> max.text(max.request("/v1/me")))
            .limit(20_000)
            .filter(reply -> reply.statusCode() != 200)
            .findFirst()
            .orElseThrow();
    assertThat(limited.body()).contains("rate_limited", "limits.requestsPerMinute");
    assertThat(limited.headers().firstValue("Retry-After")).contains("1");
    assertThat(one.as("min", MEMBER).get("/v1/me").status()).isEqualTo(200);
    assertThat(max.client.me().user()).as("the client waits").isEqualTo("max");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    /v1/me   | Host: evil.example                                            | 403
    /        | Host: evil.example:5243                                       | 403
    /v1/me   | Host: localhost.evil.example                                  | 403
    /v1/me   | Host: 127.0.0.1.evil.example                                  | 403
    /v1/me   | Host: evil.example;Origin: http://evil.example                | 403
    /v1/me   | Host: localhost:1;Origin: https://evil.example                | 403
    /v1/me   | Host: localhost:1;Origin: http://localhost:2                  | 403
    /v1/me   | Host: localhost:1;Origin: null                                | 403
    /v1/ws   | Host: localhost;Origin: https://evil.example;Upgrade: websocket | 403
    /v1/me   | Host: localhost:1;Origin: http://localhost:1                  | 200
    /v1/me   | Host: [::1]:1;Origin: http://[::1]:1                          | 200
    /v1/me   | Host: DROVER.test                                             | 200
    /v1/me   | Host: drover.example.com                                      | 200
    /v1/me   | Host: localhost;Origin: https://drover.example.com            | 200
    /v1/me   | Host: localhost;Origin: https://tools.example.com             | 200
    /v1/me   | Host: proxied.example;X-Forwarded-For: 10.0.0.1               | 200
    """)
  void anotherOriginOrAReboundNameIsRefusedEvenWithTheToken(String path, String headers, int status)
      throws IOException {
    try (Socket socket = new Socket(one.url.getHost(), one.url.getPort())) {
      socket
          .getOutputStream()
          .write(
              "GET %s HTTP/1.1\r\nAuthorization: Bearer %s\r\n%s\r\n\r\n"
                  .formatted(path, one.token, headers.replace(";", "\r\n"))
                  .getBytes(UTF_8));
      assertThat(socket.getInputStream().readNBytes(12))
          .asString(UTF_8)
          .isEqualTo("HTTP/1.1 " + status);
    }
  }

  private static int withTicket(String path, String ticket) {
    return two.text(HttpRequest.newBuilder(two.url.resolve(path + "?ticket=" + ticket)))
        .statusCode();
  }

  @Test
  void anEnvFileIsTakenWholeOrNotAtAll() {
    Machine.write(machine.work.resolve("bad.env"), "A=first-value\nDROVER_TOKEN=x\n");
    Machine.write(machine.work.resolve("good.env"), "export B='second value'\r\nEMPTY=\r\n");
    assertThat(machine.drover("agents", "env", "echo", "--file=bad.env").refusal(1))
        .contains("bad.env, line 2");
    machine.drover("agents", "env", "echo", "--file=good.env", "--plain").succeeds();
    assertThat(one.client.secrets().list("echo", null))
        .extracting(SecretView::name, SecretView::value)
        .containsExactly(tuple("B", "second value"));
  }
}
