package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.MethodDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Empty;
import dev.drover.gateway.api.Call;
import dev.drover.gateway.face.ApiTable;
import dev.drover.launcher.rig.Delegator;
import dev.drover.launcher.rig.Frames;
import dev.drover.launcher.rig.Grpc;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Server;
import dev.drover.model.SessionId;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.Access;
import dev.drover.model.json.Json;
import dev.drover.proto.remoteagent.ClientMessage;
import io.vertx.grpc.common.GrpcStatus;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every route, WebSocket op and RPC, against every kind of caller. A new one is taken to be for
 * admins until it is listed here.
 */
class AccessMatrixIT {
  private static final Set<String> OPEN =
      words("health ready signIn redeemGrant signInMethods oidcLogin oidcCallback hook");
  private static final Set<String> FOR_VIEWERS =
      words(
          "me updateProfile grantSignIn tokens createToken revokeToken ticket pair info status stats metrics openapi socketSchema socket agents watchAgents installation onboarding workers policies policy tryPolicy teams team list watch search usage blob mcp batches batch batchCsv automations automation automationRuns automationRun");
  private static final Set<String> FOR_MEMBERS =
      words(
          "create importSession imports dispatch upload setSecret removeSecret login logout loginStatus loginInput cancelLogin projects project chat createBatch cancelBatch resumeBatch retryBatch removeBatch saveAutomation removeAutomation pauseAutomation resumeAutomation tryAutomation runAutomation cancelAutomationRun");
  private static final Set<String> READING =
      words(
          "get events turns subscribe prompts pullRequests requests diff patch changes content files previewRewind export trace task");
  private static final Set<String> FOR_AGENTS =
      words(
          "me mcp socket agents dispatch list task cancelTask get events turns subscribe diff patch changes content files blob");
  private static final Set<String> OWNING = words("share delete");
  private static final Map<String, String> RPC_NAMES =
      Stream.concat(
              ApiTable.all().stream()
                  .filter(operation -> operation.rpc() != null)
                  .map(operation -> Map.entry(operation.rpc(), operation.name())),
              Stream.of(
                  Map.entry("GetServerInfo", "info"), Map.entry("CheckSessionCapacity", "workers")))
          .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));

  private static final String PASSES = "passes";

  @TempDir private static Path directory;
  @AutoClose private static Machine machine;
  @AutoClose private static Grpc grpc;
  private static Server root;
  private static Map<String, Server> users;
  private static String session;

  @BeforeAll
  static void start() {
    machine =
        new Machine(directory)
            .configure("{limits: {requestsPerMinute: 100000}, agents: {" + Delegator.AGENT + "}}");
    root = machine.serve();
    grpc = new Grpc(root);
    Server owner = root.as("owner", UserRole.MEMBER);
    users =
        Map.of(
            "nobody",
            root.with("wrong"),
            "viewer",
            root.as("viewer", UserRole.VIEWER),
            "stranger",
            root.as("stranger", UserRole.MEMBER),
            "reader",
            root.as("reader", UserRole.MEMBER),
            "partner",
            root.as("partner", UserRole.MEMBER),
            "agent",
            Delegator.start(machine, owner, Delegator.USUAL).agent());
    session = owner.post("/v1/tasks", "{'agent':'demo','payload':'hello','wait':true}").text("id");
    // Not even a share gives a viewer control.
    Map.of("viewer", Access.CONTROL, "reader", Access.VIEW, "partner", Access.CONTROL)
        .forEach((user, access) -> owner.client.share(new SessionId(session), user, access));
  }

  private record Route(String method, String path, String id) {
    boolean concernsASession() {
      return path.contains("{session}") || path.contains("{task}");
    }
  }

  private static Stream<Route> routes() {
    return root.get("/openapi.json")
        .json()
        .path("paths")
        .propertyStream()
        .flatMap(
            path ->
                path.getValue()
                    .propertyStream()
                    .map(
                        method ->
                            new Route(
                                method.getKey().toUpperCase(Locale.ROOT),
                                path.getKey(),
                                method.getValue().path("operationId").asText())))
        .filter(route -> !OPEN.contains(route.id()));
  }

  private static String expected(String user, String operation, boolean concernsASession) {
    if (user.equals("nobody")) {
      return "unauthorized";
    }
    if (user.equals("agent")) {
      // The session is its owner's, but not its child.
      return !FOR_AGENTS.contains(operation) ? "forbidden" : concernsASession ? "hidden" : PASSES;
    }
    if (!concernsASession) {
      return FOR_VIEWERS.contains(operation)
              || (FOR_MEMBERS.contains(operation) && !user.equals("viewer"))
          ? PASSES
          : "forbidden";
    }
    if (user.equals("stranger")) {
      return "hidden";
    }
    return READING.contains(operation) || (user.equals("partner") && !OWNING.contains(operation))
        ? PASSES
        : "forbidden";
  }

  /** A request that gets past the check may still fail, as most of these lack their arguments. */
  private static String outcome(String code) {
    return switch (code) {
      case "unauthorized", "forbidden", "internal" -> code;
      case "session_not_found", "task_not_found" -> "hidden";
      default -> PASSES;
    };
  }

  private static DynamicTest test(
      String operation, boolean concernsASession, Function<Server, String> codeFor) {
    return DynamicTest.dynamicTest(
        operation,
        () ->
            users.forEach(
                (user, server) ->
                    assertThat(outcome(codeFor.apply(server)))
                        .as("%s for %s", operation, user)
                        .isEqualTo(expected(user, operation, concernsASession))));
  }

  @TestFactory
  Stream<DynamicTest> everyRoute() {
    return routes()
        .map(
            route ->
                test(
                    route.id(),
                    route.concernsASession(),
                    server ->
                        codeOf(
                            server.text(
                                request(route)
                                    .header("Authorization", "Bearer " + server.token)))));
  }

  @Test
  void everyRouteRefusesARequestWithNoToken() {
    assertThat(routes().filter(route -> !route.id().equals("socket")))
        .hasSizeGreaterThan(70)
        .allSatisfy(
            route ->
                assertThat(codeOf(root.text(request(route))))
                    .as(route.id())
                    .isEqualTo("unauthorized"));
  }

  @TestFactory
  Stream<DynamicTest> everyOpOfTheWebSocket() {
    Stream<Route> own =
        Stream.of(
            new Route("", "{session}", "subscribe"),
            new Route("", "", "watch"),
            new Route("", "", "watchAgents"));
    Map<Server, Frames> sockets =
        users.values().stream()
            .collect(Collectors.toMap(server -> server, server -> root.anonymousSocket()));
    Map<Server, JsonNode> auths =
        users.values().stream()
            .collect(
                Collectors.toMap(
                    server -> server,
                    server -> sockets.get(server).ask("auth", "'token':'%s'", server.token)));
    return Stream.concat(routes(), own)
        .map(
            route ->
                test(
                    route.id(),
                    route.concernsASession(),
                    server -> {
                      String fields =
                          route.path().contains("{task}")
                              ? "'task':'%s'"
                              : route.concernsASession() ? "'session':'%s'" : "";
                      return (auths.get(server).has("code")
                              ? auths.get(server)
                              : sockets.get(server).ask(route.id(), fields, session))
                          .path("code")
                          .asText();
                    }))
        .onClose(() -> sockets.values().forEach(Frames::close));
  }

  @TestFactory
  Stream<DynamicTest> everyRpc() {
    return Stream.of(dev.drover.proto.v1.Session.getDescriptor(), ClientMessage.getDescriptor())
        .flatMap(message -> message.getFile().getServices().stream())
        .flatMap(service -> service.getMethods().stream())
        .map(
            method -> {
              String name = method.getName();
              String operation =
                  name.equals("Connect")
                      ? (method.getService().getName().equals("Sessions") ? "socket" : "chat")
                      : RPC_NAMES.getOrDefault(
                          name, Character.toLowerCase(name.charAt(0)) + name.substring(1));
              FieldDescriptor id =
                  Set.of("usage", "search", "socket").contains(operation)
                      ? null
                      : method
                          .getInputType()
                          .findFieldByName(name.endsWith("Task") ? "task" : "session");
              return test(operation, id != null, server -> codeOf(method, id, server));
            });
  }

  private static String codeOf(MethodDescriptor method, FieldDescriptor id, Server server) {
    DynamicMessage.Builder request = DynamicMessage.newBuilder(method.getInputType());
    var call =
        grpc
        .new Call<>(
            method.getService().getFullName(),
            method.getName(),
            Empty.getDefaultInstance(),
            server.token);
    call.request.end((id == null ? request : request.setField(id, session)).build());
    GrpcStatus status = call.status.join();
    call.client.close();
    return switch (status) {
      case UNAUTHENTICATED -> "unauthorized";
      case PERMISSION_DENIED -> "forbidden";
      case INTERNAL, UNKNOWN, UNIMPLEMENTED -> "internal";
      default -> status == GrpcStatus.NOT_FOUND && id != null ? "session_not_found" : "";
    };
  }

  private static HttpRequest.Builder request(Route route) {
    String path =
        route
            .path()
            .replaceAll("\\{(session|task)}", session)
            .replace("{number}", "1")
            .replaceAll("\\{\\w+}", "x");
    // A member signs in and out only for themselves, which PersonalCredentialsIT shows.
    String body = words("login logout").contains(route.id()) ? "{\"personal\":true}" : "{}";
    return HttpRequest.newBuilder(root.url.resolve(path))
        .method(
            route.method(),
            HttpRequest.BodyPublishers.ofString(route.method().equals("GET") ? "" : body));
  }

  private static String codeOf(HttpResponse<String> response) {
    return response.statusCode() < 400
        ? ""
        : Json.parseObject(response.body().getBytes(UTF_8)).path("code").asText();
  }

  private static Set<String> words(String text) {
    return Set.of(text.split(" "));
  }
}
