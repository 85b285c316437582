package dev.drover.gateway.face.remoteagent;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.NoFields;
import dev.drover.gateway.face.OperationRunner;
import dev.drover.gateway.face.Streams;
import dev.drover.gateway.face.grpc.GrpcFace;
import dev.drover.gateway.face.grpc.Rpc;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.fleet.WorkerOperations;
import dev.drover.gateway.reports.ReportOperations;
import dev.drover.model.api.WorkerView;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.UploadLedger;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.proto.remoteagent.CheckSessionCapacityRequest;
import dev.drover.proto.remoteagent.CheckSessionCapacityResponse;
import dev.drover.proto.remoteagent.ClientMessage;
import dev.drover.proto.remoteagent.GuideAlias;
import dev.drover.proto.remoteagent.ServerInfoRequest;
import dev.drover.proto.remoteagent.ServerInfoResponse;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;

/** {@code AgentGateway}, under both of its names. */
public final class RemoteAgentRpc {
  private final Vertx vertx;
  private final OperationRunner runner;
  private final Streams streams;
  private final TetheredSessions sessions;
  private final FleetDirectory directory;
  private final ToIntFunction<String> placedSessionsOf;
  private final Blobs blobs;
  private final UploadLedger uploads;
  private final UnaryOperator<String> agentFor;

  /** {@code agentFor} turns a client's {@code agent_id}, which may be empty, into Drover's. */
  public RemoteAgentRpc(
      Vertx vertx,
      OperationRunner runner,
      Streams streams,
      TetheredSessions sessions,
      FleetDirectory directory,
      ToIntFunction<String> placedSessionsOf,
      Blobs blobs,
      UploadLedger uploads,
      UnaryOperator<String> agentFor) {
    this.vertx = vertx;
    this.runner = runner;
    this.streams = streams;
    this.sessions = sessions;
    this.directory = directory;
    this.placedSessionsOf = placedSessionsOf;
    this.blobs = blobs;
    this.uploads = uploads;
    this.agentFor = agentFor;
  }

  /** {@code methods} throws while the gateway is starting. */
  public static void register(GrpcFace face, Supplier<RemoteAgentRpc> methods) {
    for (var file : List.of(ClientMessage.getDescriptor().getFile(), GuideAlias.getDescriptor())) {
      ServiceDescriptor name = file.findServiceByName("AgentGateway");
      face.add(
          name,
          "GetServerInfo",
          ServerInfoRequest.getDefaultInstance(),
          rpc -> rpc.unary(request -> methods.get().info(rpc.call())));
      face.add(
          name,
          "CheckSessionCapacity",
          CheckSessionCapacityRequest.getDefaultInstance(),
          rpc -> rpc.unary(request -> methods.get().capacity(request.getAgentId(), rpc.call())));
      face.add(
          name, "Connect", ClientMessage.getDefaultInstance(), rpc -> methods.get().connect(rpc));
    }
  }

  private void connect(Rpc<ClientMessage> rpc) {
    new ChatStream(vertx, rpc, runner, streams, sessions, blobs, uploads, agentFor).open();
  }

  private Future<ServerInfoResponse> info(Call call) {
    return runner
        .run(ReportOperations.INFO, new NoFields(), call)
        .map(
            info ->
                ServerInfoResponse.newBuilder()
                    .setServerVersion(info.version())
                    .addCapabilities("agents")
                    .addCapabilities("media_upload")
                    .addAllAvailableAgents(
                        directory
                            .present()
                            .flatMap(
                                worker ->
                                    directory.offersFor(
                                        worker, new SessionOwner(call.user(), null), null))
                            .filter(offer -> offer.problem() == null)
                            .map(WorkerReport.AgentOffer::id)
                            .distinct()
                            .toList())
                    .build());
  }

  private Future<CheckSessionCapacityResponse> capacity(String requested, Call call) {
    return runner
        .run(WorkerOperations.WORKERS, new NoFields(), call)
        .map(list -> capacity(agentFor.apply(requested), list.workers(), call.user()));
  }

  /** An agent has no limits of its own, so its figures are those of the workers that have it. */
  private CheckSessionCapacityResponse capacity(
      String agent, List<WorkerView> workers, String user) {
    Optional<String> obstacle = directory.obstacleTo(agent, user);
    List<WorkerView> all = workers.stream().filter(worker -> !worker.draining()).toList();
    List<WorkerView> able = all.stream().filter(worker -> worker.agents().contains(agent)).toList();
    ToIntFunction<WorkerView> free = worker -> Math.max(0, worker.slots() - worker.sessions());
    return CheckSessionCapacityResponse.newBuilder()
        .setCanCreateSession(obstacle.isEmpty())
        .setReason(obstacle.orElse(""))
        .setMaxConcurrentSessions(all.stream().mapToInt(WorkerView::slots).sum())
        .setActiveSessionCount(all.stream().mapToInt(WorkerView::sessions).sum())
        .setRemainingServerCapacity(all.stream().mapToInt(free).sum())
        .setAgentId(agent)
        .setAgentMaxConcurrentSessions(able.stream().mapToInt(WorkerView::slots).sum())
        .setAgentActiveSessionCount(placedSessionsOf.applyAsInt(agent))
        .setRemainingAgentCapacity(able.stream().mapToInt(free).sum())
        .build();
  }
}
