package dev.drover.platform.kafka;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.FileSystemException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.IllegalSaslStateException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.UnsupportedSaslMechanismException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.utils.Utils;

/**
 * Turns a failure of Kafka's clients into an error that names its cause. Kafka's own messages may
 * quote a secret, so they are masked, and the original exception is not passed on.
 */
final class KafkaFailures {
  private static final int CAUSE_CHARS = 600;
  private static final int CONNECT_MILLIS = 2000;

  private final KafkaSettings settings;
  private final ClientLogin login;

  KafkaFailures(KafkaSettings settings, ClientLogin login) {
    this.settings = settings;
    this.login = login;
  }

  /** For a client that could not even be made. */
  DroverException ofSetUp(Throwable failure) {
    String cause = causeOf(failure);
    String advice;
    if (cause.contains("bootstrap.servers")) {
      advice = "Give a HOST:PORT that resolves.";
    } else if (cause.contains("sasl.oauthbearer.allowed")) {
      advice = "Add it to that property in DROVER_JAVA_OPTS, or leave the property out.";
    } else if (cause.contains("'KafkaClient' entry")) {
      advice =
          "Set sasl.jaas.config under kafka.properties in drover.yaml. The user and the password go there.";
    } else if (cause.contains("No serviceName defined")
        && !settings.properties().containsKey("sasl.mechanism")) {
      advice =
          "Set sasl.mechanism, such as PLAIN or SCRAM-SHA-512, under kafka.properties in drover.yaml. Without it, Kafka's client uses Kerberos.";
    } else {
      advice = "Correct kafka.properties in drover.yaml.";
    }
    return error("Cannot use Kafka at '%s': %s. " + advice, cause);
  }

  /** For the first request. Kafka reports only that it timed out, so this tries the port itself. */
  DroverException ofFirstContact(Throwable failure) {
    if (!isSilence(failure)) {
      return ofRequest(failure);
    }
    List<String> refusals = new ArrayList<>();
    for (String server :
        Splitter.on(',').trimResults().omitEmptyStrings().split(settings.bootstrap())) {
      try (Socket socket = new Socket()) {
        socket.connect(
            new InetSocketAddress(Utils.getHost(server), Utils.getPort(server)), CONNECT_MILLIS);
        return error(
            "Cannot reach Kafka at %s. Its port is open, but nothing answered with security.protocol=%s. Check that under kafka.properties in drover.yaml, and that this machine can reach the addresses that the brokers advertise.",
            settings.properties().getOrDefault("security.protocol", "PLAINTEXT"));
      } catch (IOException e) {
        refusals.add(causeOf(e));
      }
    }
    return error(
        "Cannot reach Kafka at %s: %s. Correct the address (--kafka, DROVER_KAFKA or kafka.bootstrap), or start a broker (try: drover broker).",
        refusals.stream().distinct().collect(joining("; ")));
  }

  DroverException ofRequest(Throwable failure) {
    if (failure instanceof DroverException known) {
      return known;
    }
    String form;
    if (failure instanceof SslAuthenticationException) {
      form =
          "The TLS handshake with Kafka at %s failed: %s. Check the ssl keys under kafka.properties in drover.yaml, and the names in the broker's certificate.";
    } else if (failure instanceof AuthorizationException) {
      form =
          "Kafka at %s does not allow this service what it needs: %s. Grant what 'drover acls' prints.";
    } else if (failure instanceof UnsupportedSaslMechanismException
        || failure instanceof IllegalSaslStateException) {
      form =
          "Kafka at %s does not offer this way to sign in: %s. Check the port, and security.protocol and sasl.mechanism under kafka.properties in drover.yaml.";
    } else if (failure instanceof AuthenticationException) {
      form =
          "Kafka at %s refused the credentials: %s. Correct them under kafka.properties in drover.yaml.";
    } else if (failure instanceof UnsupportedVersionException) {
      form = "Kafka at %s lacks a feature that Drover needs: %s.";
    } else if (isSilence(failure)) {
      form =
          "Cannot reach Kafka at %s: %s. Check the brokers, and the addresses that they advertise.";
    } else {
      form = "Kafka at %s refused a request: %s.";
    }
    return error(form, causeOf(failure));
  }

  private static boolean isSilence(Throwable failure) {
    return failure instanceof RetriableException || failure instanceof TimeoutException;
  }

  /** The messages of the whole chain, less those that only wrap or repeat another. */
  private String causeOf(Throwable failure) {
    List<String> said = new ArrayList<>();
    for (Throwable link : Throwables.getCausalChain(failure)) {
      boolean isBareName =
          link instanceof ClassNotFoundException
              || link instanceof LinkageError
              || link instanceof FileSystemException;
      String message =
          link.getMessage() == null || isBareName
              ? link.getClass().getSimpleName()
                  + (link.getMessage() == null ? "" : " " + link.getMessage())
              : link.getMessage();
      boolean onlyWraps =
          link.getCause() != null
              && (message.equals(link.getCause().toString())
                  || message.matches("(?i)Failed to (create|construct) (new|kafka) .*"));
      if (!onlyWraps && said.stream().noneMatch(earlier -> earlier.contains(message))) {
        said.add(message);
      }
    }
    // Masked first, as a secret that is cut short would no longer be recognised.
    return Text.oneLine(
        said.stream()
            .map(message -> login.mask(message).replaceFirst("[.\\s]+$", ""))
            .collect(joining(": ")),
        CAUSE_CHARS);
  }

  private DroverException error(String form, String detail) {
    return ErrorCode.KAFKA_UNREACHABLE.exception(form.formatted(settings.bootstrap(), detail));
  }
}
