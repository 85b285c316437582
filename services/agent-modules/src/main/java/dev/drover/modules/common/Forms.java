package dev.drover.modules.common;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.protocol.Asks;
import dev.drover.agent.protocol.Calls;
import dev.drover.model.Text;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.json.Json;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Puts an MCP server's elicitations to a person. Each method calls {@code reply} at most once, with
 * MCP's result: {@code action}, and for an accepted form {@code content}. {@code request} is the
 * protocol's own id, as {@link Asks#withdraw} takes it.
 */
public final class Forms {
  /** A program that answers may give the same wrong answer for ever. */
  private static final int MAX_TRIES = 3;

  private static final int MAX_FIELDS = 100;
  private static final Pattern WEB_PAGE = Pattern.compile("(?i)https?://[^\\s\\p{C}]{1,8000}");

  private final Asks asks;
  private final Consumer<Payload> out;

  public Forms(Asks asks, Consumer<Payload> out) {
    this.asks = asks;
    this.out = out;
  }

  /**
   * Asks a question for each field, or for a permission if the form has none. Answers that do not
   * fit the schema open the form again, with a warning that says why.
   */
  public void askForm(
      String request,
      String server,
      String message,
      JsonNode requestedSchema,
      Consumer<ObjectNode> reply) {
    List<FormField> fields;
    try {
      fields = FormField.allOf(requestedSchema);
    } catch (FormField.Mismatch e) {
      decline(server, e.getMessage(), reply);
      return;
    }
    if (fields.size() > MAX_FIELDS) {
      decline(server, "Its form has more than " + MAX_FIELDS + " fields.", reply);
    } else if (fields.isEmpty()) {
      asks.ask(
          request,
          id -> permission(id, server, message),
          answer ->
              reply.accept(
                  answer.decision() == Decision.ALLOW
                      ? result(Decision.ALLOW).set("content", Json.object())
                      : result(answer.decision())));
    } else {
      new Form(request, server, message, fields, reply).ask(1, null);
    }
  }

  /** Asks a person, and nobody else, to open a page. */
  public void askUrl(
      String request, String server, String message, String url, Consumer<ObjectNode> reply) {
    if (!WEB_PAGE.matcher(url).matches()) {
      decline(server, "It asks to open an address that is no http or https URL.", reply);
      return;
    }
    asks.ask(
        request,
        id -> permission(id, server, message).withUrl(url).personOnly(true),
        answer -> reply.accept(result(answer.decision())));
  }

  private void decline(String server, @Nullable String why, Consumer<ObjectNode> reply) {
    out.accept(
        Notice.warning(
            "A request of the MCP server '%s' was declined. %s"
                .formatted(Text.oneLine(server, 100), why)));
    reply.accept(result(Decision.DENY));
  }

  private static InteractionRequested permission(String id, String server, String message) {
    return InteractionRequested.permission(id, title(server, message), null, null)
        .withTool(Calls.of(server, "other", null));
  }

  private static String title(String server, String message) {
    return server + ": " + message;
  }

  private static ObjectNode result(Decision decision) {
    return Json.object()
        .put(
            "action",
            switch (decision) {
              case ALLOW -> "accept";
              case DENY -> "decline";
              case CANCELLED -> "cancel";
            });
  }

  /** A form that has fields, from its first showing to its reply. */
  private final class Form {
    private final String request;
    private final String server;
    private final String message;
    private final List<FormField> fields;
    private final Consumer<ObjectNode> reply;

    Form(
        String request,
        String server,
        String message,
        List<FormField> fields,
        Consumer<ObjectNode> reply) {
      this.request = request;
      this.server = server;
      this.message = message;
      this.fields = fields;
      this.reply = reply;
    }

    void ask(int attempt, @Nullable String warning) {
      asks.ask(
          request,
          id ->
              InteractionRequested.questions(
                      id, null, fields.stream().map(FormField::question).toList())
                  .withTitle(title(server, message))
                  .withWarning(warning),
          answer -> answered(attempt, answer));
    }

    private void answered(int attempt, InteractionResolved answer) {
      ObjectNode result = result(answer.decision());
      if (answer.decision() == Decision.ALLOW) {
        ObjectNode content = result.putObject("content");
        try {
          for (FormField field : fields) {
            field
                .value(answer.answers().getOrDefault(field.name(), List.of()))
                .ifPresent(value -> content.set(field.name(), value));
          }
        } catch (FormField.Mismatch e) {
          if (attempt < MAX_TRIES) {
            ask(attempt + 1, e.getMessage());
          } else {
            decline(server, e.getMessage(), reply);
          }
          return;
        }
      }
      reply.accept(result);
    }
  }
}
