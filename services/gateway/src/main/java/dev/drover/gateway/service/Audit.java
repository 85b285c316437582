package dev.drover.gateway.service;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.Text;
import java.util.List;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes who changed the cluster, and who was refused, to the gateway's log. */
final class Audit {
  private static final Logger LOG = LoggerFactory.getLogger(Audit.class);

  /** The arguments that say what was acted on. None holds a secret in a request that succeeds. */
  private static final List<String> NAMES =
      List.of(
          "id", "name", "agent", "project", "policy", "worker", "secret", "token", "user", "role");

  private Audit() {}

  /** Call it before the operation, which takes its arguments apart. */
  static String describe(String operation, JsonNode arguments) {
    return operation
        + NAMES.stream()
            .filter(name -> arguments.path(name).isTextual())
            .map(name -> " " + name + "=" + Text.oneLine(arguments.path(name).asText(), 128))
            .collect(Collectors.joining());
  }

  static void done(Caller caller, String description) {
    LOG.info("{} did {}", nameOf(caller), description);
  }

  static void refused(Caller caller, String operation) {
    LOG.info("{} was refused {}", nameOf(caller), Text.oneLine(operation, 40));
  }

  private static String nameOf(Caller caller) {
    return caller.name() + (caller.token() == null ? "" : " (token " + caller.token() + ")");
  }
}
