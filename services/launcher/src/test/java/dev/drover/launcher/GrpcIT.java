package dev.drover.launcher;

import static dev.drover.launcher.rig.Grpc.control;
import static dev.drover.launcher.rig.Grpc.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Grpc;
import dev.drover.launcher.rig.Grpc.Call;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.SessionId;
import dev.drover.model.event.Payload;
import dev.drover.proto.remoteagent.ClientMessage;
import dev.drover.proto.remoteagent.ScriptRequest;
import dev.drover.proto.remoteagent.ServerMessage;
import dev.drover.proto.remoteagent.SessionControl;
import dev.drover.proto.v1.AnswerRequest;
import dev.drover.proto.v1.Command;
import dev.drover.proto.v1.CreateRequest;
import dev.drover.proto.v1.Event;
import dev.drover.proto.v1.EventPage;
import dev.drover.proto.v1.EventsRequest;
import dev.drover.proto.v1.Frame;
import dev.drover.proto.v1.GetRequest;
import dev.drover.proto.v1.PromptRequest;
import dev.drover.proto.v1.Receipt;
import dev.drover.proto.v1.Session;
import dev.drover.proto.v1.StopRequest;
import dev.drover.proto.v1.SubscribeRequest;
import io.vertx.grpc.common.GrpcStatus;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Both gRPC services, on a server that is set up as a Remote Agent server would be. */
class GrpcIT {
  @AutoClose private static Machine machine;
  private static Server server;
  @AutoClose private final Grpc grpc = new Grpc(server);

  @BeforeAll
  static void serve(@TempDir Path directory) {
    machine =
        new Machine(directory)
            .set("Agent__ApiKey", "the-key")
            .set("Agent__LogDirectory", "session logs");
    Machine.write(
        machine.work.resolve("bot.sh"),
        """
        trap 'echo bye; exit' TERM
        echo ready
        while read -r line; do printf 'got '; echo "$line"; echo oops >&2; done
        """);
    Machine.write(
        machine.work.resolve("appsettings.json"),
        "{\"Agent\": {\"Command\": \"sh\", \"Arguments\": \"bot.sh\"}} // a comment");
    server = machine.serve("serve", "--config=appsettings.json");
  }

  @Test
  void typedCallsDriveATurn() {
    String id =
        grpc.unary(
                "Create", CreateRequest.newBuilder().setAgent("demo"), Session.getDefaultInstance())
            .getId();
    Call<Event> events =
        grpc.sessions("Subscribe", Event.getDefaultInstance())
            .send(SubscribeRequest.newBuilder().setSession(id));
    events.request.end();
    Receipt prompt =
        grpc.unary(
            "Prompt",
            PromptRequest.newBuilder().setSession(id).setText("hi"),
            Receipt.getDefaultInstance());
    String asked = events.first(Event::hasInteractionRequested).getInteractionRequested().getId();
    grpc.unary(
        "Answer",
        AnswerRequest.newBuilder().setSession(id).setInteraction(asked).setDecision("allow"),
        Receipt.getDefaultInstance());

    assertThat(events.first(Event::hasTurnCompleted).getTurn()).isEqualTo(prompt.getId());
    grpc.unary("Stop", StopRequest.newBuilder().setSession(id), Receipt.getDefaultInstance());
    assertThat(events.status.join()).isEqualTo(GrpcStatus.OK);
    assertThat(events.replies)
        .isEqualTo(
            grpc.unary(
                    "Events",
                    EventsRequest.newBuilder().setSession(id),
                    EventPage.getDefaultInstance())
                .getEventsList());
  }

  @Test
  void oneStreamCarriesCommandsAndEventsAndACancelFreesItsSubscription() {
    Call<Frame> call = grpc.sessions("Connect", Frame.getDefaultInstance());
    call.send(
        Command.newBuilder()
            .setRef(1)
            .setCreate(CreateRequest.newBuilder().setAgent("echo").setPrompt("x".repeat(300_000))));
    String id = call.first(Frame::hasOk).getOk().getSession().getId();
    call.send(Command.newBuilder().setRef(2).setGet(GetRequest.newBuilder().setSession("s_none")));
    call.send(
        Command.newBuilder().setRef(3).setSubscribe(SubscribeRequest.newBuilder().setSession(id)));
    assertThat(call.first(Frame::hasError).getError().getCode()).isEqualTo("session_not_found");
    assertThat(call.first(Frame::hasLive).getLive()).isEqualTo(id);

    call.first(frame -> frame.getEvent().hasOutput());

    call.request.cancel();
    Eventually.patiently().until(() -> server.subscriptions() == 0);
  }

  @Test
  void aRefusalIsAStatus() {
    GetRequest.Builder none = GetRequest.newBuilder().setSession("s_none");
    assertThat(grpc.sessions("Get", Session.getDefaultInstance()).send(none).finish())
        .isEqualTo(GrpcStatus.NOT_FOUND);
    assertThat(
            grpc.new Call<>("drover.v1.Sessions", "Get", Session.getDefaultInstance(), "wrong")
                .send(none)
                .status
                .join())
        .isEqualTo(GrpcStatus.UNAUTHENTICATED);
    assertThat(
            grpc
                .new Call<>(
                    "remoteagent.AgentGateway",
                    "ListOpenSessions",
                    Session.getDefaultInstance(),
                    server.token)
                .send(none)
                .status
                .join())
        .isEqualTo(GrpcStatus.UNIMPLEMENTED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"remoteagent.AgentGateway", "proto.AgentGateway"})
  void aRemoteAgentClientGetsWholeLinesErrorsAndLastWords(String service) {
    Call<ServerMessage> call =
        grpc.connect(service)
            .send(text("too early"))
            .send(control(SessionControl.Action.START, ""))
            .send(text("hi").setCorrelationId("c1"));
    assertThat(call.first(message -> message.getOutput().equals("got hi")).getCorrelationId())
        .isEqualTo("c1");
    call.first(message -> message.getError().equals("oops"));
    assertThat(call.send(control(SessionControl.Action.STOP, "")).finish())
        .isEqualTo(GrpcStatus.OK);

    assertThat(call.replies.get(0).getError()).contains("START");
    assertThat(
            call.replies.stream()
                .filter(message -> !message.hasError())
                .map(
                    message ->
                        message.hasEvent()
                            ? message.getEvent().getKind().name()
                            : message.getOutput()))
        .containsExactly("SESSION_STARTED", "ready", "got hi", "bye", "SESSION_STOPPED");
    Path log =
        machine
            .work
            .resolve("session logs")
            .resolve(call.first(ServerMessage::hasEvent).getEvent().getMessage() + ".log");
    Eventually.patiently()
        .untilAsserted(
            () -> assertThat(log).content().containsSubsequence("stdout: ready", "stdout: bye"));
  }

  @Test
  void aScriptRequestAndExecRunInTheSessionsWorkspace() {
    Call<ServerMessage> call =
        grpc.connect("proto.AgentGateway")
            .send(control(SessionControl.Action.START, ""))
            .send(
                ClientMessage.newBuilder()
                    .setCorrelationId("c1")
                    .setScriptRequest(
                        ScriptRequest.newBuilder()
                            .setPathOrCommand("[[ a ]] && echo 'it is' | tee made; exit 3")));

    assertThat(call.first(message -> message.getOutput().equals("it is\n")).getCorrelationId())
        .isEqualTo("c1");
    call.first(message -> message.getError().equals("The script exited with code 3."));
    String session = call.first(ServerMessage::hasEvent).getEvent().getMessage();
    assertThat(
            server
                .post("/v1/sessions/" + session + "/exec", "{'command':'cat made'}")
                .text("stdout"))
        .isEqualTo("it is\n");
    assertThat(call.finish()).isEqualTo(GrpcStatus.OK);
  }

  @Test
  void textAnswersAnApprovalAndADisconnectStopsTheSession() {
    Call<ServerMessage> call =
        grpc.connect("proto.AgentGateway")
            .send(control(SessionControl.Action.START, "demo"))
            .send(text("hi"));
    call.first(message -> message.getOutput().startsWith("Allow Edit"));
    call.send(text("yes")).first(message -> message.getOutput().startsWith("Done"));

    call.client.close().await();
    Watched session =
        server.watch(new SessionId(call.first(ServerMessage::hasEvent).getEvent().getMessage()));
    assertThat(session.first(Payload.SessionStopped.class).reason())
        .isEqualTo("Its client disconnected.");
  }
}
