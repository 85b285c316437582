package dev.drover.launcher;

import static dev.drover.launcher.rig.Grpc.control;
import static dev.drover.launcher.rig.Grpc.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.Empty;
import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import dev.drover.launcher.rig.Grpc;
import dev.drover.launcher.rig.Grpc.Call;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Mock;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.NewSession;
import dev.drover.proto.remoteagent.ClientMessage;
import dev.drover.proto.remoteagent.MediaUpload;
import dev.drover.proto.remoteagent.ServerMessage;
import dev.drover.proto.remoteagent.SessionControl;
import dev.drover.proto.v1.Batch;
import dev.drover.proto.v1.BatchItem;
import dev.drover.proto.v1.BatchRequest;
import dev.drover.proto.v1.Budget;
import dev.drover.proto.v1.CancelPromptRequest;
import dev.drover.proto.v1.Command;
import dev.drover.proto.v1.CreateBatchRequest;
import dev.drover.proto.v1.DispatchRequest;
import dev.drover.proto.v1.EditRequest;
import dev.drover.proto.v1.Event;
import dev.drover.proto.v1.EventPage;
import dev.drover.proto.v1.EventsRequest;
import dev.drover.proto.v1.ForkRequest;
import dev.drover.proto.v1.Frame;
import dev.drover.proto.v1.GetBatchRequest;
import dev.drover.proto.v1.HandoffRequest;
import dev.drover.proto.v1.ParkRequest;
import dev.drover.proto.v1.Receipt;
import dev.drover.proto.v1.ResumeRequest;
import dev.drover.proto.v1.Ruling;
import dev.drover.proto.v1.SearchPage;
import dev.drover.proto.v1.SearchRequest;
import dev.drover.proto.v1.Session;
import dev.drover.proto.v1.Task;
import dev.drover.proto.v1.TryPolicyRequest;
import dev.drover.proto.v1.Turn;
import dev.drover.proto.v1.TurnItem;
import dev.drover.proto.v1.TurnPage;
import dev.drover.proto.v1.TurnsRequest;
import dev.drover.proto.v1.UpdateRequest;
import dev.drover.proto.v1.UsageReport;
import dev.drover.proto.v1.UsageRequest;
import io.vertx.grpc.common.GrpcStatus;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Controls, tasks and media over both gRPC services. */
class GrpcControlsIT {
  @AutoClose private static Machine machine;
  private static Server server;
  @AutoClose private final Grpc grpc = new Grpc(server);

  @BeforeAll
  static void serve(@TempDir Path directory) {
    machine = new Machine(directory).configure(Mock.configuration("", ""));
    server = machine.serve();
  }

  @Test
  void aRemoteAgentClientUploadsAFileAndGetsAnImageBackInOrder() {
    Call<ServerMessage> call =
        grpc.connect("proto.AgentGateway")
            .send(control(SessionControl.Action.START, "mock"))
            .send(text("DRAW"))
            .send(
                ClientMessage.newBuilder()
                    .setRequestContext("look")
                    .setMediaUpload(
                        MediaUpload.newBuilder()
                            .setContent(ByteString.copyFromUtf8("text"))
                            .setFileName("../in.txt")));
    String answer = call.first(ServerMessage::hasOutput).getOutput();
    assertThat(call.replies.get(1).getMedia().getContent().toStringUtf8()).isEqualTo("GIF89a");
    assertThat(
            server
                .watch(new SessionId(call.replies.get(0).getEvent().getMessage()))
                .file(answer.replaceFirst("(?s).*- ", "")))
        .isEqualTo("text");
    assertThat(call.send(control(SessionControl.Action.STOP, "")).finish())
        .isEqualTo(GrpcStatus.OK);
  }

  @Test
  void typedCallsTakeOverForkDispatchAndReport() {
    Watched session = server.start(NewSession.of("mock").withLabels(Map.of("via", "grpc")));
    session.turn("walrus");
    String id = session.id.value();
    Receipt receipt = Receipt.getDefaultInstance();
    grpc.unary("Park", ParkRequest.newBuilder().setSession(id).setReason("tea"), receipt);
    grpc.unary(
        "Edit", EditRequest.newBuilder().setSession(id).setPath("empty").setText(""), receipt);
    grpc.unary(
        "CancelPrompt",
        CancelPromptRequest.newBuilder().setSession(id).setPrompt(session.prompt("never").value()),
        receipt);
    grpc.unary(
        "Handoff", HandoffRequest.newBuilder().setSession(id).setAgent("understudy"), receipt);
    Session updated =
        grpc.unary(
            "Update",
            UpdateRequest.newBuilder()
                .setSession(id)
                .setBudget(Budget.newBuilder().setTokens(9000).setTime("1h")),
            Session.getDefaultInstance());
    assertThat(
            List.of(
                updated.getAgent(), updated.getHold().getReason(), updated.getBudget().getTokens()))
        .isEqualTo(List.of("understudy", "tea", 9000L));
    Turn first =
        grpc.unary(
                "Turns",
                TurnsRequest.newBuilder().setSession(id).setAfter(0),
                TurnPage.getDefaultInstance())
            .getTurns(0);
    assertThat(first.getPrompt().getText()).isEqualTo("walrus");
    assertThat(first.getItemsList())
        .extracting(TurnItem::getType)
        .contains("session.parked", "session.updated");
    assertThat(
            grpc.unary(
                    "Fork", ForkRequest.newBuilder().setSession(id), Session.getDefaultInstance())
                .getForkedFrom()
                .getSession())
        .isEqualTo(id);
    assertThat(
            grpc.unary(
                    "GetUsage",
                    UsageRequest.newBuilder().addGroupBy("agent").addLabel("via=grpc"),
                    UsageReport.getDefaultInstance())
                .getGroups(0)
                .getKeyMap())
        .containsEntry("agent", "mock");
    assertThat(
            grpc.unary(
                    "Search",
                    SearchRequest.newBuilder().setQ("walrus"),
                    SearchPage.getDefaultInstance())
                .getHitsCount())
        .isEqualTo(2);
    Call<Frame> stream =
        grpc.sessions("Connect", Frame.getDefaultInstance())
            .send(
                Command.newBuilder()
                    .setResume(ResumeRequest.newBuilder().setSession(id).setNote("RECALL")));
    assertThat(
            session
                .endOf(new PromptId(stream.first(Frame::hasOk).getOk().getReceipt().getId()))
                .text())
        .contains("walrus");
    assertThat(
            grpc.unary(
                    "Events",
                    EventsRequest.newBuilder().setSession(id),
                    EventPage.getDefaultInstance())
                .getEventsList())
        .noneMatch(Event::hasJson);

    assertThat(
            grpc.unary(
                    "Dispatch",
                    DispatchRequest.newBuilder()
                        .setCapability("rehearsal")
                        .setWait("true")
                        .setPayload(Value.newBuilder().setStringValue("hi")),
                    Task.getDefaultInstance())
                .getOutput())
        .endsWith("hi");
    assertThat(
            grpc.unary(
                    "TryPolicy",
                    TryPolicyRequest.newBuilder().setPolicy("read-only").setCommand("ls; rm x"),
                    Ruling.getDefaultInstance())
                .getEffect())
        .isEqualTo("deny");
  }

  @Test
  void aBatchIsCreatedAwaitedAndRemoved() {
    Batch none = Batch.getDefaultInstance();
    String id =
        grpc.unary(
                "CreateBatch",
                CreateBatchRequest.newBuilder()
                    .setTask(field("agent", "mock").mergeFrom(field("payload", "hi").build()))
                    .addItems(field("key", "walrus"))
                    .addItems(field("key", "narwhal")),
                none)
            .getId();

    Batch done =
        grpc.unary("GetBatch", GetBatchRequest.newBuilder().setBatch(id).setWait("true"), none);

    assertThat(done.getItemsList())
        .extracting(BatchItem::getStatus)
        .containsExactly("succeeded", "succeeded");
    BatchRequest named = BatchRequest.newBuilder().setBatch(id).build();
    grpc.unary("RemoveBatch", named.toBuilder(), Empty.getDefaultInstance());
    assertThat(grpc.sessions("CancelBatch", none).send(named.toBuilder()).finish())
        .isEqualTo(GrpcStatus.NOT_FOUND);
  }

  private static Struct.Builder field(String name, String text) {
    return Struct.newBuilder().putFields(name, Value.newBuilder().setStringValue(text).build());
  }

  @Test
  void aPayloadThatNestsTooDeeplyForProtobufIsTheCallersMistake() {
    Value.Builder payload = Value.newBuilder().setStringValue("core");
    for (int level = 0; level < 40; level++) {
      payload =
          Value.newBuilder().setStructValue(Struct.newBuilder().putFields("a", payload.build()));
    }

    assertThat(
            grpc.sessions("Dispatch", Task.getDefaultInstance())
                .send(DispatchRequest.newBuilder().setAgent("demo").setPayload(payload))
                .finish())
        .isEqualTo(GrpcStatus.INVALID_ARGUMENT);
  }

  @Test
  void aForkThatOverlapsADeletionIsMadeOrFindsNoSession() {
    Watched session = server.start("mock");
    session.turn("walrus");
    session.stop();

    var deletion = CompletableFuture.runAsync(() -> server.client.delete(session.id));
    Server.Reply fork = server.post(session.path("/fork"), "{}");
    deletion.join();

    assertThat(fork.text("code")).isIn("", "session_not_found");
  }
}
