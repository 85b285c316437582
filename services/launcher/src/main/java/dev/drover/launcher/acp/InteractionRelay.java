package dev.drover.launcher.acp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.DroverException;
import dev.drover.model.api.Answer;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionRequested.Question;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Remarks;
import dev.drover.model.internal.ErrorCode;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Puts a session's approvals and questions to the editor. Anyone else may answer first, and a
 * request is then withdrawn. One that the editor drops stays open for those others.
 */
final class InteractionRelay {
  private static final String PERMISSION = "session/request_permission";

  private static final String FORM = "elicitation/create";

  private final Editor editor;
  private final PathMapper paths;
  private final Executor loop;
  private final BiConsumer<String, Answer> gateway;

  /** The last request for each open interaction that the editor has been asked about. */
  private final Map<String, CompletableFuture<JsonNode>> requests = new HashMap<>();

  /** {@code gateway} takes an interaction's id and its answer. */
  InteractionRelay(
      Editor editor, PathMapper paths, Executor loop, BiConsumer<String, Answer> gateway) {
    this.editor = editor;
    this.paths = paths;
    this.loop = loop;
    this.gateway = gateway;
  }

  /** Asks about those that it has not asked about yet. */
  void offer(List<InteractionRequested> open) {
    open.stream().filter(asked -> !requests.containsKey(asked.id())).forEach(this::ask);
  }

  void resolved(InteractionResolved answer) {
    CompletableFuture<JsonNode> request = requests.remove(answer.id());
    if (request != null && request.cancel(false) && answer.decision() != Decision.CANCELLED) {
      editor.warn("The request was " + Remarks.on(answer).orElseThrow() + ".");
    }
  }

  void withdrawAll() {
    requests.values().forEach(request -> request.cancel(false));
    requests.clear();
  }

  private void ask(InteractionRequested asked) {
    if (asked.questions().isEmpty()) {
      send(
          asked,
          PERMISSION,
          InteractionForms.permission(asked, paths, editor.features().forms()),
          reply -> pressed(reply).ifPresent(option -> decide(asked, option)));
    } else if (asked.questions().stream().anyMatch(Question::secret)) {
      // ACP's forms have no hidden field, and an editor may keep what is typed into them.
      requests.put(asked.id(), new CompletableFuture<>());
      editor.warn(
          "The agent asks for a secret: "
              + asked.title()
              + "\nGive it in the dashboard, or with: drover answer "
              + editor.session());
    } else if (editor.features().forms()) {
      send(asked, FORM, InteractionForms.form(asked), reply -> filledIn(asked, reply));
    } else {
      askInTurn(asked, 0, new LinkedHashMap<>());
    }
  }

  private void decide(InteractionRequested asked, String option) {
    if (option.equals(InteractionForms.DENY_WITH_REASON)) {
      send(
          asked,
          FORM,
          InteractionForms.reason(asked),
          reply ->
              answer(
                  asked,
                  Answer.deny(reply.path("content").path(InteractionForms.REASON).textValue())));
    } else {
      answer(asked, Answer.choose(option));
    }
  }

  /** A form whose fields were all left out is still accepted. */
  private void submit(InteractionRequested asked, Map<String, List<String>> answers) {
    answer(asked, answers.isEmpty() ? Answer.allow() : Answer.of(answers));
  }

  private void filledIn(InteractionRequested asked, JsonNode reply) {
    String action = reply.path("action").asText();
    if (action.equals("accept")) {
      submit(asked, InteractionForms.answers(asked, reply.path("content")));
    } else if (action.equals("decline")) {
      answer(asked, Answer.deny(null));
    }
  }

  private void askInTurn(
      InteractionRequested asked, int position, Map<String, List<String>> answers) {
    if (position == asked.questions().size()) {
      submit(asked, answers);
      return;
    }
    Question question = asked.questions().get(position);
    InteractionForms.Buttons buttons = InteractionForms.choice(asked, question);
    Consumer<String> onPress =
        option -> {
          Optional<String> chosen = InteractionForms.suggestion(question, option);
          if (chosen.isEmpty() && !question.optional()) {
            answer(asked, Answer.deny(null));
          } else {
            chosen.ifPresent(text -> answers.put(question.id(), List.of(text)));
            askInTurn(asked, position + 1, answers);
          }
        };
    send(asked, PERMISSION, buttons, reply -> pressed(reply).ifPresent(onPress));
  }

  private void send(
      InteractionRequested asked, String method, Object params, Consumer<JsonNode> onReply) {
    CompletableFuture<JsonNode> request = editor.ask(method, params);
    requests.put(asked.id(), request);
    request.whenCompleteAsync(
        (reply, failure) -> {
          if (failure instanceof DroverException refused) {
            giveUp(refused);
          } else if (failure == null && requests.containsKey(asked.id())) {
            onReply.accept(reply);
          }
        },
        loop);
  }

  private void answer(InteractionRequested asked, Answer answer) {
    try {
      gateway.accept(asked.id(), answer);
    } catch (DroverException e) {
      if (ErrorCode.INTERACTION_CLOSED.matches(e)) {
        editor.warn("Your answer came too late: the request was already closed.");
      } else {
        giveUp(e);
      }
    }
  }

  private void giveUp(DroverException cause) {
    editor.warn(cause.getMessage() + " The agent still waits: drover answer " + editor.session());
  }

  private static Optional<String> pressed(JsonNode reply) {
    return Optional.ofNullable(reply.at("/outcome/optionId").textValue());
  }
}
