package dev.drover.gateway.audit;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Operation;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.AuditEntry;
import dev.drover.model.api.TokenView;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Records who changed the cluster, and who was refused: in the trail, and in the gateway's log. */
public final class Audit {
  /** Operators filter by this name, so it does not follow the package. */
  private static final Logger LOG = LoggerFactory.getLogger("dev.drover.gateway.service.Audit");

  private static final Set<String> REFUSALS = Set.of("forbidden", "requirement_unmet");

  private final Consumer<AuditEntry> trail;
  private final InstantSource clock;

  public Audit(Consumer<AuditEntry> trail, InstantSource clock) {
    this.trail = trail;
    this.clock = clock;
  }

  /** Quotes only the fields that the operation declares. */
  public void done(Caller caller, Operation<?, ?> operation, Record request, Object reply) {
    record(caller, operation.name(), null, fieldsOf(operation, request, reply));
  }

  /** Does nothing for a failure that is no refusal, such as a malformed request. */
  public void failed(
      Caller caller, Operation<?, ?> operation, @Nullable SessionId session, Throwable failure) {
    if (failure instanceof DroverException known && REFUSALS.contains(known.code())) {
      Map<String, String> details = new LinkedHashMap<>();
      if (session != null) {
        details.put("session", session.value());
      }
      if (ErrorCode.REQUIREMENT_UNMET.matches(known)) {
        details.put("why", Text.oneLine(String.valueOf(known.getMessage()), 300));
      }
      record(caller, operation.name(), known.code(), details);
    }
  }

  /** A browser or a command line has got a token. Its request was anonymous until then. */
  public void signedIn(Caller caller, TokenView made) {
    record(
        caller,
        "signIn",
        null,
        new TreeMap<>(
            Map.of("id", made.id(), "name", made.name(), "role", made.role().toString())));
  }

  private void record(
      Caller caller, String action, @Nullable String refusal, Map<String, String> details) {
    LOG.info(
        "{}{} {} {}{}",
        caller.account(),
        caller.token() == null ? "" : " (token " + caller.token() + ")",
        refusal == null ? "did" : "was refused",
        action,
        details.entrySet().stream().map(detail -> " " + detail).collect(Collectors.joining()));
    trail.accept(
        new AuditEntry(
            clock.instant().truncatedTo(ChronoUnit.MILLIS),
            caller.name(),
            caller.token(),
            caller.agent() == null ? null : caller.agent().session(),
            action,
            refusal == null ? AuditEntry.Outcome.DONE : AuditEntry.Outcome.REFUSED,
            refusal,
            details));
  }

  private static Map<String, String> fieldsOf(
      Operation<?, ?> operation, Record request, Object reply) {
    List<JsonNode> sources = List.of(Json.tree(request), Json.tree(reply));
    Map<String, String> fields = new LinkedHashMap<>();
    for (String field : operation.auditedFields()) {
      sources.stream()
          .map(source -> source.path(field))
          .filter(value -> !value.isMissingNode() && !value.isNull())
          .findFirst()
          .ifPresent(value -> fields.put(field, textOf(value)));
    }
    return fields;
  }

  private static String textOf(JsonNode value) {
    return Text.oneLine(
        value.isTextual() ? value.asText() : value.toString(),
        value.isContainerNode() ? 1024 : 128);
  }
}
