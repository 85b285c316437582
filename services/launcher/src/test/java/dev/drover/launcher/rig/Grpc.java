package dev.drover.launcher.rig;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Message;
import dev.drover.proto.remoteagent.ClientMessage;
import dev.drover.proto.remoteagent.ServerMessage;
import dev.drover.proto.remoteagent.SessionControl;
import io.vertx.core.Vertx;
import io.vertx.core.http.StreamResetException;
import io.vertx.core.net.SocketAddress;
import io.vertx.grpc.client.GrpcClient;
import io.vertx.grpc.client.GrpcClientOptions;
import io.vertx.grpc.client.GrpcClientRequest;
import io.vertx.grpc.common.GrpcMessageDecoder;
import io.vertx.grpc.common.GrpcMessageEncoder;
import io.vertx.grpc.common.GrpcStatus;
import io.vertx.grpc.common.ServiceMethod;
import io.vertx.grpc.common.ServiceName;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/** Calls to a gateway's gRPC services. */
public final class Grpc implements AutoCloseable {
  private final Vertx vertx = Vertx.vertx();
  private final Server server;

  public Grpc(Server server) {
    this.server = server;
  }

  /** One call, and what has come back on it. */
  public final class Call<O extends Message> {
    public final GrpcClient client =
        GrpcClient.client(vertx, new GrpcClientOptions().setMaxMessageSize(1 << 20));
    public final List<O> replies = new CopyOnWriteArrayList<>();
    public final CompletableFuture<GrpcStatus> status = new CompletableFuture<>();
    public final GrpcClientRequest<Message, O> request;

    public Call(String service, String method, O reply, String key) {
      ServiceMethod<O, Message> route =
          ServiceMethod.client(
              ServiceName.create(service),
              method,
              GrpcMessageEncoder.encoder(),
              GrpcMessageDecoder.decoder(reply));
      request =
          client
              .request(
                  SocketAddress.inetSocketAddress(server.url.getPort(), server.url.getHost()),
                  route)
              .await();
      request.headers().set("x-api-key", key);
      request
          .response()
          .onFailure(status::completeExceptionally)
          .onSuccess(
              response -> {
                response.handler(replies::add);
                response.end().onComplete(ended -> status.complete(response.status()));
              });
    }

    public Call<O> send(Message.Builder message) {
      try {
        request.write(message.build()).await();
      } catch (StreamResetException over) {
        // A refusal can overtake the message. The call's status tells the rest.
      }
      return this;
    }

    public GrpcStatus finish() {
      request.end();
      return status.join();
    }

    public O first(Predicate<O> wanted) {
      Eventually.holds(replies::toString, () -> replies.stream().anyMatch(wanted));
      return replies.stream().filter(wanted).findFirst().orElseThrow();
    }
  }

  public <O extends Message> Call<O> sessions(String method, O reply) {
    return new Call<>("drover.v1.Sessions", method, reply, server.token);
  }

  public <O extends Message> O unary(String method, Message.Builder request, O reply) {
    Call<O> call = sessions(method, reply).send(request);
    assertThat(call.finish()).isEqualTo(GrpcStatus.OK);
    return call.replies.get(0);
  }

  public Call<ServerMessage> connect(String service) {
    return new Call<>(service, "Connect", ServerMessage.getDefaultInstance(), server.token);
  }

  public static ClientMessage.Builder control(SessionControl.Action action, String agent) {
    return ClientMessage.newBuilder()
        .setControl(SessionControl.newBuilder().setAction(action).setAgentId(agent));
  }

  public static ClientMessage.Builder text(String text) {
    return ClientMessage.newBuilder().setText(text);
  }

  @Override
  public void close() {
    vertx.close().await();
  }
}
