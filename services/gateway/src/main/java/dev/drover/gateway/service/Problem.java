package dev.drover.gateway.service;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.DroverException;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A failure as clients are told of it: the body of an RFC 9457 response.
 *
 * @param retryAfter in seconds, or 0 if waiting does not help
 */
public record Problem(int status, String code, String detail, int retryAfter) {
  private static final Logger LOG = LoggerFactory.getLogger(Problem.class);

  public Problem(int status, String code, String detail) {
    this(status, code, detail, status == 503 || code.equals("queue_full") ? 1 : 0);
  }

  public static Problem of(Throwable failure) {
    Throwable cause =
        failure instanceof CompletionException
            ? requireNonNullElse(failure.getCause(), failure)
            : failure;
    if (cause instanceof Throttle.Refusal limited) {
      return new Problem(
          429, limited.code(), String.valueOf(limited.getMessage()), limited.seconds);
    }
    if (cause instanceof DroverException known) {
      return new Problem(statusOf(known.code()), known.code(), String.valueOf(known.getMessage()));
    }
    LOG.error("A request failed", cause);
    return new Problem(500, "internal", "The gateway failed. Its log has the details.");
  }

  public static DroverException invalid(String sentence) {
    return new DroverException("invalid_request", sentence);
  }

  public static DroverException forbidden(String sentence) {
    return new DroverException("forbidden", sentence);
  }

  private static int statusOf(String code) {
    return switch (code) {
      case "invalid_request",
          "unknown_agent",
          "unknown_capability",
          "unsupported_feature",
          "cursor_ahead",
          "unknown_model",
          "unknown_mode",
          "unknown_reasoning",
          "wrong_scope" ->
          400;
      case "unauthorized" -> 401;
      case "forbidden",
          "delegation_too_deep",
          "too_many_children",
          "access_changed",
          "origin_not_allowed",
          "host_not_allowed" ->
          403;
      case "not_found",
          "token_not_found",
          "session_not_found",
          "blob_not_found",
          "file_not_found",
          "worker_not_found",
          "project_not_found",
          "secret_not_found",
          "login_not_found",
          "policy_not_found",
          "webhook_not_found",
          "delivery_not_found",
          "task_not_found",
          "turn_not_found" ->
          404;
      case "method_not_allowed" -> 405;
      case "session_stopped",
          "interaction_closed",
          "agent_not_ready",
          "conflict",
          "not_a_repository",
          "git_failed",
          "ref_not_found",
          "directory_not_found",
          "directory_not_allowed",
          "unknown_credential",
          "credential_not_allowed",
          "outside_sandbox",
          "sandbox_unavailable",
          "not_installable",
          "approval_required",
          "onboarding_required",
          "no_keyset",
          "keyset_mismatch",
          "command_not_found",
          "not_parked",
          "not_queued",
          "settings_changed",
          "budget_exceeded",
          "budget_unenforceable",
          "setup_failed",
          "sandbox_path_refused",
          "no_checkpoint",
          "checkpoint_missing" ->
          409;
      case "cursor_expired" -> 410;
      case "too_large" -> 413;
      case "key_reused" -> 422;
      case "queue_full", "too_many_subscriptions", "too_many_sessions", "rate_limited" -> 429;
      case "not_ready",
          "kafka_unreachable",
          "no_workers",
          "overloaded",
          "outcome_unknown",
          "upgrade_required",
          "worker_unreachable",
          "blob_store_error",
          "no_discovery",
          "probe_pending",
          "oidc_unavailable",
          "disk_full",
          "store_damaged" ->
          503;
      default -> 500;
    };
  }
}
