package dev.drover.gateway.face;

import static dev.drover.gateway.api.Operation.Trait.ADDS_WORK;
import static dev.drover.gateway.api.Operation.Trait.FOR_AGENTS;
import static dev.drover.gateway.api.Operation.Trait.IDEMPOTENT;
import static dev.drover.gateway.api.Operation.Trait.IGNORES_UNKNOWN_FIELDS;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.api.NoFields;
import dev.drover.gateway.api.OneBlob;
import dev.drover.gateway.api.OneSession;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Right;
import dev.drover.gateway.api.Status;
import dev.drover.gateway.automations.Deliveries;
import dev.drover.model.api.AutomationRun;
import dev.drover.model.event.Blob;
import org.jspecify.annotations.Nullable;

/** Blobs, hooks and other protocols. Each of these works over one protocol only. */
public final class FaceOperations {
  /**
   * Describes the bytes in the request's body.
   *
   * @param name the file's name, which the answer repeats
   */
  public record Upload(@Nullable String name) {}

  /** Names the automation that the request's body is for. */
  public record Hook(String automation) {}

  public static final Operation<Hook, AutomationRun> HOOK =
      Operation.post("hook", Deliveries.PATH + "{automation}", Hook.class, AutomationRun.class)
          .summary(
              "Deliver an event to an automation's trigger, with that trigger's secret or signature")
          .needs(Right.NONE)
          .status(202)
          .traits(IDEMPOTENT)
          .servedByItsFace();

  public static final Operation<Upload, Blob> UPLOAD =
      Operation.post("upload", "/v1/blobs", Upload.class, Blob.class)
          .summary(
              "Upload the body, with its Content-Type and Content-Length. The same bytes get the same id")
          .needs(Right.WORK)
          .status(201)
          .traits(ADDS_WORK)
          .servedByItsFace();

  public static final Operation<OneBlob, Blob> BLOB =
      Operation.get("blob", "/v1/blobs/{blob}", OneBlob.class, Blob.class)
          .summary("Download a blob")
          .needs(Right.SIGNED_IN)
          .traits(FOR_AGENTS)
          .produces("application/octet-stream")
          .servedByItsFace();

  public static final Operation<NoFields, NoFields> SOCKET =
      Operation.get("socket", "/v1/ws", NoFields.class, NoFields.class)
          .summary(
              "Open the WebSocket. The token goes in the Authorization header, or in a first `auth` frame")
          .needs(Right.NONE)
          .status(101)
          .servedByItsFace();

  public static final Operation<OneSession, NoFields> UNSUBSCRIBE =
      Operation.stream("unsubscribe", OneSession.class, NoFields.class)
          .summary("End a subscription of this connection")
          .needs(Right.NONE)
          .traits(IGNORES_UNKNOWN_FIELDS)
          .servedByItsFace();

  public static final Operation<NoFields, NoFields> CHAT =
      Operation.stream("chat", NoFields.class, NoFields.class)
          .summary("Open a stream of Remote Agent's protocol")
          .needs(Right.WORK)
          .servedByItsFace();

  public static final Operation<NoFields, JsonNode> MCP =
      Operation.post("mcp", "/mcp", NoFields.class, JsonNode.class)
          .summary("Speak the Model Context Protocol, as streamable HTTP with no session")
          .needs(Right.SIGNED_IN)
          .traits(IDEMPOTENT, FOR_AGENTS)
          .servedByItsFace();

  public static final Operation<NoFields, NoFields> OIDC_LOGIN =
      Operation.get("oidcLogin", "/v1/oidc/login", NoFields.class, NoFields.class)
          .summary("Send a browser to the identity provider, or to the dashboard with an error")
          .needs(Right.NONE)
          .status(302)
          .servedByItsFace();

  public static final Operation<NoFields, NoFields> OIDC_CALLBACK =
      Operation.get("oidcCallback", "/v1/oidc/callback", NoFields.class, NoFields.class)
          .summary("Take a browser back from the identity provider to the dashboard")
          .needs(Right.NONE)
          .status(302)
          .servedByItsFace();

  public static final Operation<NoFields, JsonNode> OPENAPI =
      Operation.get("openapi", "/openapi.json", NoFields.class, JsonNode.class)
          .summary("Get the OpenAPI document")
          .needs(Right.SIGNED_IN)
          .servedByItsFace();

  public static final Operation<NoFields, JsonNode> SOCKET_SCHEMA =
      Operation.get("socketSchema", "/v1/ws.schema.json", NoFields.class, JsonNode.class)
          .summary("Get the JSON Schema of the WebSocket's frames")
          .needs(Right.SIGNED_IN)
          .servedByItsFace();

  public static final Operation<NoFields, Status> HEALTH =
      Operation.get("health", "/healthz", NoFields.class, Status.class)
          .summary("See whether the process is alive")
          .needs(Right.NONE)
          .servedByItsFace();

  public static final Operation<NoFields, Status> READY =
      Operation.get("ready", "/readyz", NoFields.class, Status.class)
          .summary("See whether the gateway can serve. If not, a 503 says why")
          .needs(Right.NONE)
          .servedByItsFace();

  private FaceOperations() {}
}
