package dev.drover.worker.redact;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.PromptId;
import dev.drover.model.event.Channel;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.AgentExited;
import dev.drover.model.event.Payload.CheckOutput;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.ReasoningCompleted;
import dev.drover.model.event.Payload.ReasoningDelta;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Takes secrets out of one session's events. Where text comes in pieces, an end that could be the
 * beginning of a secret waits for the next piece, and nothing else is delayed.
 */
public final class Redactor {
  /** Fields that Drover fills, and by which events refer to each other. */
  private static final List<String> STRUCTURE =
      List.of("id", "call", "parent", "status", "kind", "decision", "level");

  private final BiConsumer<@Nullable PromptId, Payload> out;
  private final Map<Flow, Held> held = new LinkedHashMap<>();
  private volatile Secrets secrets = Secrets.NONE;

  /** One text that comes in pieces. */
  private record Flow(Class<? extends Payload> kind, String id) {}

  private record Held(@Nullable PromptId turn, String text, Function<String, Payload> piece) {}

  public Redactor(BiConsumer<@Nullable PromptId, Payload> out) {
    this.out = out;
  }

  /** None is ever dropped: a process that had a secret may print it later. */
  public void learn(Secrets more) {
    secrets = secrets.and(more);
  }

  /** Safe on any thread. */
  public Secrets secrets() {
    return secrets;
  }

  public void accept(@Nullable PromptId turn, Payload event) {
    if (secrets.isEmpty()) {
      out.accept(turn, event);
    } else if (event instanceof MessageDelta delta) {
      pass(
          turn,
          new Flow(MessageDelta.class, delta.message()),
          delta.text(),
          text -> new MessageDelta(delta.message(), text));
    } else if (event instanceof ReasoningDelta delta) {
      pass(
          turn,
          new Flow(ReasoningDelta.class, delta.message()),
          delta.text(),
          text -> new ReasoningDelta(delta.message(), text));
    } else if (event instanceof ToolOutput output) {
      pass(
          turn,
          new Flow(ToolOutput.class, output.call()),
          output.text(),
          text -> new ToolOutput(output.call(), text));
    } else if (event instanceof CheckOutput output) {
      pass(turn, new Flow(CheckOutput.class, ""), output.text(), CheckOutput::new);
    } else if (event instanceof Output output) {
      pass(
          turn,
          new Flow(Output.class, output.stream().name()),
          output.text(),
          text -> linesOf(output.stream(), text));
    } else {
      release(flow -> ends(event, flow));
      out.accept(turn, redact(event));
    }
  }

  /** Passes on what waits for a next piece, as none will come. */
  public void flush() {
    release(flow -> true);
  }

  private void pass(
      @Nullable PromptId turn, Flow flow, String more, Function<String, Payload> piece) {
    Held before = held.remove(flow);
    String text = secrets.redact(before == null ? more : before.text() + more);
    int settled = text.length() - secrets.unfinished(text);
    if (settled < text.length()) {
      held.put(flow, new Held(turn, text.substring(settled), piece));
    }
    if (settled > 0) {
      out.accept(turn, piece.apply(text.substring(0, settled)));
    }
  }

  private void release(Predicate<Flow> which) {
    for (Flow flow : held.keySet().stream().filter(which).toList()) {
      Held rest = requireNonNull(held.remove(flow));
      out.accept(rest.turn(), rest.piece().apply(rest.text()));
    }
  }

  private static boolean ends(Payload event, Flow flow) {
    return event instanceof TurnCompleted
        || event instanceof AgentExited
        || (event instanceof MessageCompleted message
            && flow.equals(new Flow(MessageDelta.class, message.message())))
        || (event instanceof ReasoningCompleted reasoning
            && flow.equals(new Flow(ReasoningDelta.class, reasoning.message())))
        || (event instanceof ToolCompleted tool
            && flow.equals(new Flow(ToolOutput.class, tool.call())));
  }

  private Payload redact(Payload event) {
    ObjectNode data = (ObjectNode) Json.tree(event);
    ObjectNode clean = Json.object();
    data.properties()
        .forEach(
            field ->
                clean.set(
                    field.getKey(),
                    STRUCTURE.contains(field.getKey())
                        ? field.getValue()
                        : secrets.redact(field.getValue())));
    try {
      return clean.equals(data) ? event : EventCodec.payload(event.type(), clean);
    } catch (MalformedJsonException secretIsPartOfItsFormat) {
      return event instanceof TurnCompleted end
          ? new TurnCompleted(end.status(), null, null, null)
          : Notice.warning("A " + event.type() + " event is left out, as it cannot be redacted.");
    }
  }

  private static Output linesOf(Channel stream, String text) {
    boolean partial = !text.endsWith("\n");
    return new Output(
        stream,
        List.of((partial ? text : text.substring(0, text.length() - 1)).split("\n", -1)),
        partial);
  }
}
