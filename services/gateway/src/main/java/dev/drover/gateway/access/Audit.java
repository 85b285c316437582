package dev.drover.gateway.access;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Operation;
import dev.drover.model.Text;
import dev.drover.model.json.Json;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes who changed the cluster, and who was refused, to the gateway's log. */
public final class Audit {
  /** Operators filter by this name, so it does not follow the package. */
  private static final Logger LOG = LoggerFactory.getLogger("dev.drover.gateway.service.Audit");

  private Audit() {}

  public static void done(Caller caller, Operation<?, ?> operation, Record request, Object reply) {
    LOG.info("{} did {}", nameOf(caller), describe(operation, request, reply));
  }

  /** {@code what} must hold nothing unchecked of the request but the operation's name. */
  public static void refused(Caller caller, String what) {
    LOG.info("{} was refused {}", nameOf(caller), Text.oneLine(what, 120));
  }

  static String describe(Operation<?, ?> operation, Record request, Object reply) {
    List<JsonNode> sources = List.of(Json.tree(request), Json.tree(reply));
    StringBuilder line = new StringBuilder(operation.name());
    for (String field : operation.auditedFields()) {
      sources.stream()
          .map(source -> source.path(field))
          .filter(value -> !value.isMissingNode() && !value.isNull())
          .findFirst()
          .ifPresent(
              value ->
                  line.append(' ')
                      .append(field)
                      .append('=')
                      .append(
                          Text.oneLine(
                              value.isTextual() ? value.asText() : value.toString(),
                              value.isArray() ? 1024 : 128)));
    }
    return line.toString();
  }

  private static String nameOf(Caller caller) {
    return caller.account() + (caller.token() == null ? "" : " (token " + caller.token() + ")");
  }
}
