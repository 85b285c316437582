package dev.drover.model.internal;

import dev.drover.model.DroverException;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The codes that Drover's own failures have, each with its HTTP status. On the wire a code is an
 * open string, because plugins and later releases bring more.
 */
public enum ErrorCode {
  // The request is wrong.
  CURSOR_AHEAD(400),
  INVALID_REQUEST(400),
  UNKNOWN_AGENT(400),
  UNKNOWN_CAPABILITY(400),
  UNKNOWN_MODE(400),
  UNKNOWN_MODEL(400),
  UNKNOWN_REASONING(400),
  UNSUPPORTED_FEATURE(400),
  WRONG_SCOPE(400),

  // The caller is unknown.
  UNAUTHORIZED(401),

  // The caller may not do this.
  ACCESS_CHANGED(403),
  DELEGATION_TOO_DEEP(403),
  FORBIDDEN(403),
  HOST_NOT_ALLOWED(403),
  ORIGIN_NOT_ALLOWED(403),
  REQUIREMENT_UNMET(403),
  TOO_MANY_CHILDREN(403),

  // What the request names does not exist.
  AUTOMATION_NOT_FOUND(404),
  BATCH_NOT_FOUND(404),
  BLOB_NOT_FOUND(404),
  DELIVERY_NOT_FOUND(404),
  FILE_NOT_FOUND(404),
  LOGIN_NOT_FOUND(404),
  NOT_FOUND(404),
  POLICY_NOT_FOUND(404),
  PROJECT_NOT_FOUND(404),
  REQUEST_NOT_FOUND(404),
  SECRET_NOT_FOUND(404),
  SESSION_NOT_FOUND(404),
  TASK_NOT_FOUND(404),
  TEAM_NOT_FOUND(404),
  TOKEN_NOT_FOUND(404),
  TURN_NOT_FOUND(404),
  USER_NOT_FOUND(404),
  WEBHOOK_NOT_FOUND(404),
  WORKER_NOT_FOUND(404),

  // The route takes another method.
  METHOD_NOT_ALLOWED(405),

  // The request does not fit how things stand.
  AGENT_NOT_READY(409),
  APPROVAL_REQUIRED(409),
  BUDGET_EXCEEDED(409),
  BUDGET_UNENFORCEABLE(409),
  CHANNEL_CLOSED(409),
  CHECKPOINT_MISSING(409),
  COMMAND_NOT_FOUND(409),
  CONFLICT(409),
  CONNECTION_REFUSED(409),
  CREDENTIAL_NOT_ALLOWED(409),
  DIRECTORY_NOT_ALLOWED(409),
  DIRECTORY_NOT_FOUND(409),
  FORGE_REFUSED(409),
  GIT_FAILED(409),
  INTERACTION_CLOSED(409),
  KEYSET_MISMATCH(409),
  NO_CHECKPOINT(409),
  NO_KEYSET(409),
  NOT_A_REPOSITORY(409),
  NOT_INSTALLABLE(409),
  NOT_PARKED(409),
  NOT_QUEUED(409),
  ONBOARDING_REQUIRED(409),
  OUTSIDE_SANDBOX(409),
  REF_NOT_FOUND(409),
  REQUEST_CANCELLED(409),
  SANDBOX_PATH_REFUSED(409),
  SANDBOX_UNAVAILABLE(409),
  SESSION_STOPPED(409),
  SETTINGS_CHANGED(409),
  SETUP_FAILED(409),
  UNKNOWN_CREDENTIAL(409),
  URL_NOT_ALLOWED(409),
  WORKER_LOST(409),

  // What the request names is no longer kept.
  CURSOR_EXPIRED(410),

  // The request is too large.
  TOO_LARGE(413),

  // The request took too long.
  TOO_SLOW(422),

  // The idempotency key belongs to another request.
  KEY_REUSED(422),

  // The caller has reached a limit.
  QUEUE_FULL(429),
  RATE_LIMITED(429),
  TOO_MANY_CHANNELS(429),
  TOO_MANY_SESSIONS(429),
  TOO_MANY_SUBSCRIPTIONS(429),
  UPLOAD_QUOTA_EXCEEDED(429),

  // Drover cannot serve this now.
  BLOB_STORE_ERROR(503),
  DISK_FULL(503),
  FORGE_UNAVAILABLE(503),
  HISTORY_MISSING(503),
  KAFKA_UNREACHABLE(503),
  NO_DISCOVERY(503),
  NO_WORKERS(503),
  NOT_READY(503),
  OIDC_UNAVAILABLE(503),
  OUTCOME_UNKNOWN(503),
  OVERLOADED(503),
  PROBE_PENDING(503),
  STORE_DAMAGED(503),
  UPGRADE_REQUIRED(503),
  WORKER_UNREACHABLE(503),

  // Failures of a service, an agent or a command, which no request should cause.
  AGENT_ERROR,
  ARGUMENT_TOO_LONG,
  BROKER_FAILED,
  CANCELLED,
  CANNOT_LISTEN,
  CHECKPOINT_DAMAGED,
  COMMAND_NOT_EXECUTABLE,
  DATA_IN_USE,
  DETACHED,
  DISK_ERROR,
  EDITOR_ERROR,
  FAULT,
  INSTALL_FAILED,
  INTERNAL,
  INTERRUPTED,
  INVALID_AGENT,
  INVALID_ARGUMENT,
  INVALID_CONFIG,
  INVALID_NAME,
  INVALID_PLUGIN,
  INVALID_SANDBOX,
  LOG_TRUNCATED,
  MESSAGE_TOO_LARGE,
  NO_ANSWER,
  NO_DIFF,
  NO_GATEWAY,
  NO_MODEL,
  NOT_SIGNED_IN,
  OUTPUT_CLOSED,
  PORT_IN_USE,
  PROBE_FAILED,
  REGISTRY_UNUSABLE,
  START_FAILED,
  STORE_ERROR,
  SUPERSEDED,
  TIMEOUT,
  TOOL_FAILED,
  TOPIC_MISCONFIGURED,
  TOPIC_MISSING,
  TURN_FAILED,
  UNKNOWN_METHOD,
  UNREACHABLE;

  private static final int SERVER_ERROR = 500;
  private static final Map<String, Integer> STATUSES =
      Stream.of(values()).collect(Collectors.toMap(ErrorCode::toString, code -> code.httpStatus));

  private final int httpStatus;

  ErrorCode() {
    this(SERVER_ERROR);
  }

  ErrorCode(int httpStatus) {
    this.httpStatus = httpStatus;
  }

  /** The status for a code from the wire. A code that this release lacks gets 500. */
  public static int httpStatusOf(String code) {
    return STATUSES.getOrDefault(code, SERVER_ERROR);
  }

  /** The message names the cause and the fix, and holds no secret. */
  public DroverException exception(String message) {
    return new DroverException(toString(), message);
  }

  public DroverException exception(String message, Throwable cause) {
    return new DroverException(toString(), message, cause);
  }

  /** Whether the failure is a {@link DroverException} with this code. */
  public boolean matches(@Nullable Throwable failure) {
    return failure instanceof DroverException known && known.code().equals(toString());
  }

  /** The code on the wire. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
