package dev.drover.modules.demo;

import dev.drover.agent.AgentContext;
import dev.drover.agent.loop.Loop;
import dev.drover.model.Ids;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.ReasoningCompleted;
import dev.drover.model.event.Payload.ReasoningDelta;
import dev.drover.model.event.Payload.TurnCompleted;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** The events that the demo has yet to emit, which it plays at a pace that people can follow. */
final class Script {
  private static final Duration PACE = Duration.ofMillis(20);

  private final AgentContext context;
  private final Deque<Payload> lines = new ArrayDeque<>();
  private Loop.Timer nextLine = Loop.Timer.NONE;
  private Consumer<InteractionResolved> onAnswer = answer -> {};

  Script(AgentContext context) {
    this.context = context;
  }

  void add(Payload event) {
    lines.add(event);
  }

  void say(String text) {
    stream(text, MessageDelta::new, MessageCompleted::new);
  }

  void think(String text) {
    stream(text, ReasoningDelta::new, ReasoningCompleted::new);
  }

  /** Ends the turn with this answer. */
  void finish(String text) {
    say(text);
    add(TurnCompleted.succeeded(text));
  }

  /** {@code then} writes the rest of the script. */
  void ask(InteractionRequested request, Consumer<InteractionResolved> then) {
    add(request);
    onAnswer = then;
  }

  void answer(InteractionResolved answer) {
    if (answer.decision() != Decision.CANCELLED) {
      onAnswer.accept(answer);
      play();
    }
  }

  void play() {
    if (!lines.isEmpty()) {
      Payload line = lines.remove();
      if (!lines.isEmpty()) {
        nextLine = context.loop().after(PACE, this::play);
      }
      context.emit(line);
    }
  }

  void stop() {
    nextLine.cancel();
    lines.clear();
  }

  private void stream(
      String text,
      BiFunction<String, String, Payload> delta,
      BiFunction<String, String, Payload> completed) {
    String id = "m_" + Ids.random();
    Pattern.compile("(?<= )").splitAsStream(text).forEach(word -> add(delta.apply(id, word)));
    add(completed.apply(id, text));
  }
}
