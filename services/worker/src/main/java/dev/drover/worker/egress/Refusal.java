package dev.drover.worker.egress;

import com.google.common.base.Throwables;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.event.Payload.NetworkDenied;
import dev.drover.platform.network.Destination;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Why the proxy does not pass a request on. Its message is for the agent, and holds no secret. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The {@code reason} of a {@code network.denied} event. */
  enum Reason {
    NOT_LISTED(
        "It is not among the hosts that this session may reach. It can be added to the worker's sandbox.egress.allow, or to the project's allowHosts."),
    DECLINED(
        "It is not among the hosts that this session may reach, and no person has allowed it."),
    PRIVATE_ADDRESS(
        "Its address is private, and the operator has not listed that address. A server inside the sandbox is at localhost."),
    HOST_MISMATCH("The request names another host than the one that it is sent to."),
    UNKNOWN_PROTOCOL("Only HTTP and TLS may be spoken there."),
    FOREIGN_CREDENTIAL(
        "The request has a credential that is not this session's, or has one in its URL. Send the placeholder in a header such as Authorization."),
    UNENCRYPTED("A secret is sent there only over https.");

    private final String explanation;

    Reason(String explanation) {
      this.explanation = explanation;
    }

    Refusal of(Destination destination) {
      return of(destination, null);
    }

    Refusal of(Destination destination, @Nullable String personsWords) {
      String message =
          "Drover refused %s. %s".formatted(destination, explanation)
              + (personsWords == null || personsWords.isBlank()
                  ? ""
                  : " The answer was: " + Text.oneLine(personsWords, 500));
      return new Refusal(
          403,
          message,
          new NetworkDenied(
              destination.host(), destination.port(), name().toLowerCase(Locale.ROOT), message));
    }
  }

  private final int status;
  private final transient @Nullable NetworkDenied denial;

  private Refusal(int status, String message, @Nullable NetworkDenied denial) {
    super(message, null, false, false);
    this.status = status;
    this.denial = denial;
  }

  /** For a request that cannot be served, though no rule forbids it. */
  static Refusal withStatus(int status, String message) {
    return new Refusal(status, message, null);
  }

  /** Names the first cause, unless it is of a kind whose message might quote a header. */
  static Refusal from(Throwable failure) {
    Throwable cause = Throwables.getRootCause(failure);
    if (cause instanceof Refusal refusal) {
      return refusal;
    }
    boolean quotable =
        cause instanceof IOException
            || cause instanceof GeneralSecurityException
            || cause instanceof DroverException;
    String why =
        quotable && cause.getMessage() != null
            ? cause.getMessage()
            : cause.getClass().getSimpleName();
    return withStatus(502, "Drover could not pass the request on: " + Text.oneLine(why, 300));
  }

  Optional<NetworkDenied> denial() {
    return Optional.ofNullable(denial);
  }

  /**
   * The message is in the status line too, as clients show no body for a tunnel that is refused.
   */
  void answer(HttpServerRequest request) {
    HttpServerResponse response = request.response();
    if (response.headWritten() || response.closed()) {
      request.connection().close();
      return;
    }
    String message = String.valueOf(getMessage());
    response.headers().clear();
    // The body is read and dropped, or a client that is still sending would never see the answer.
    request.resume();
    response
        .setStatusCode(status)
        .setStatusMessage(message.replaceAll("[^ -~]", "?"))
        .putHeader("Content-Type", "text/plain; charset=utf-8")
        .end(message + "\n");
  }
}
