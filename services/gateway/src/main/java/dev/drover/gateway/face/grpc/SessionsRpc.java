package dev.drover.gateway.face.grpc;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.MethodDescriptor;
import com.google.protobuf.Descriptors.ServiceDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Message;
import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.face.ApiTable;
import dev.drover.gateway.face.MultiplexedConnection;
import dev.drover.gateway.face.OperationRunner;
import dev.drover.gateway.face.Streams;
import dev.drover.gateway.setup.AgentOperations;
import dev.drover.gateway.stream.EventRun;
import dev.drover.gateway.stream.Subscriber;
import dev.drover.model.SessionId;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.SessionView;
import dev.drover.model.json.Json;
import dev.drover.proto.v1.AgentList;
import dev.drover.proto.v1.Command;
import dev.drover.proto.v1.Frame;
import dev.drover.proto.v1.Session;
import dev.drover.proto.v1.SubscribeRequest;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** {@code drover.v1.Sessions}. Each unary method is an operation of the {@link ApiTable}. */
public final class SessionsRpc {
  private final ServiceDescriptor descriptor =
      Session.getDescriptor().getFile().findServiceByName("Sessions");
  private final Protos protos = new Protos();
  private final Supplier<OperationRunner> runner;
  private final Supplier<Streams> streams;

  /** The suppliers throw while the gateway is starting. */
  public SessionsRpc(Supplier<OperationRunner> runner, Supplier<Streams> streams) {
    this.runner = runner;
    this.streams = streams;
  }

  public void register(GrpcFace face) {
    for (Operation<?, ?> operation : ApiTable.all()) {
      if (operation.rpc() != null) {
        MethodDescriptor method =
            requireNonNull(
                descriptor.findMethodByName(operation.rpc()),
                operation + " needs its rpc in sessions.proto");
        face.add(
            descriptor,
            method.getName(),
            DynamicMessage.getDefaultInstance(method.getInputType()),
            rpc ->
                rpc.unary(
                    request ->
                        run(operation, request, rpc.call())
                            .map(
                                reply ->
                                    protos
                                        .fill(
                                            DynamicMessage.newBuilder(method.getOutputType()),
                                            reply)
                                        .build())));
      }
    }
    face.add(descriptor, "Subscribe", SubscribeRequest.getDefaultInstance(), this::subscribe);
    face.add(
        descriptor, "Connect", Command.getDefaultInstance(), rpc -> new Connection(rpc).open());
  }

  private Future<?> run(Operation<?, ?> operation, Message request, Call call) {
    ObjectNode json = protos.json(request);
    if (call.traceparent() != null) {
      json.put("traceparent", call.traceparent());
    }
    return runner.get().run(operation, json, call.caller(), call.abandoned());
  }

  private void subscribe(Rpc<SubscribeRequest> rpc) {
    Streams started = streams.get();
    Subscriber subscriber =
        new Subscriber() {
          @Override
          public void onEvents(EventRun run) {
            rpc.sendEvents(run, false);
          }

          @Override
          public void onEnd() {
            rpc.end();
          }

          @Override
          public void onFailure(Throwable cause) {
            rpc.fail(Problem.of(cause));
          }
        };
    rpc.single(
        request ->
            started
                .locate(protos.json(request), rpc.caller(), rpc.ended(), rpc::fail)
                .map(start -> started.follow(start, rpc.outlet(), subscriber, rpc.ended())));
  }

  /** A two-way stream. After the client's last command, it stays open while anything streams. */
  private final class Connection implements MultiplexedConnection.Peer<Long> {
    private final Rpc<Command> rpc;
    private final MultiplexedConnection<Long> multiplex;
    private boolean halfClosed;

    Connection(Rpc<Command> rpc) {
      this.rpc = rpc;
      this.multiplex = streams.get().connect(rpc.caller(), rpc.outlet(), this);
    }

    void open() {
      rpc.ended().onComplete(over -> multiplex.close());
      rpc.stream(
          this::handle,
          () -> {
            halfClosed = true;
            unsubscribed();
          });
    }

    private Future<?> handle(Command command) {
      FieldDescriptor op =
          Command.getDescriptor().findFieldByNumber(command.getOpCase().getNumber());
      return op == null
          ? multiplex.handle(command.getRef(), "", Json.object())
          : multiplex.handle(
              command.getRef(), op.getJsonName(), protos.json((Message) command.getField(op)));
    }

    @Override
    public void ok(Long ref, @Nullable Object result) {
      Frame.Ok.Builder ok = Frame.Ok.newBuilder().setRef(ref);
      if (result instanceof SessionView) {
        protos.fill(ok.getSessionBuilder(), result);
      } else if (result instanceof dev.drover.model.api.SessionPage) {
        protos.fill(ok.getSessionsBuilder(), result);
      } else if (result instanceof AgentOperations.AgentList) {
        protos.fill(ok.getAgentsBuilder(), result);
      } else if (result != null) {
        protos.fill(ok.getReceiptBuilder(), result);
      }
      rpc.send(Frame.newBuilder().setOk(ok).build());
    }

    @Override
    public void error(Long ref, Problem problem) {
      Frame.Error.Builder error =
          Frame.Error.newBuilder().setRef(ref).setCode(problem.code()).setDetail(problem.detail());
      rpc.send(Frame.newBuilder().setError(error).build());
    }

    @Override
    public void events(EventRun run) {
      rpc.sendEvents(run, true);
    }

    @Override
    public void live(SessionId session) {
      rpc.send(Frame.newBuilder().setLive(session.value()).build());
    }

    @Override
    public void session(SessionView view) {
      rpc.send(Frame.newBuilder().setSession(protos.fill(Session.newBuilder(), view)).build());
    }

    @Override
    public void agents(List<AgentView> agents) {
      rpc.send(
          Frame.newBuilder()
              .setAgents(protos.fill(AgentList.newBuilder(), new AgentOperations.AgentList(agents)))
              .build());
    }

    @Override
    public void unsubscribed() {
      if (halfClosed && !multiplex.isStreaming()) {
        rpc.end();
      }
    }

    @Override
    public void abort(Problem problem) {
      rpc.fail(problem);
    }
  }
}
