package dev.drover.launcher.acp;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.launcher.chat.ApprovalText;
import dev.drover.model.Text;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionRequested.Choice;
import dev.drover.model.event.Payload.InteractionRequested.Question;
import dev.drover.model.json.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The requests that put an interaction to the editor's user. */
final class InteractionForms {
  /** The option that answers no question. The others are numbered from 0. */
  private static final String SKIP = "skip";

  /** The button that leads to the form of {@link #reason}, and that form's field. */
  static final String DENY_WITH_REASON = "drover.deny_with_reason";

  static final String REASON = "reason";

  /** After a question's id, it names the field for a remark on the chosen option. */
  private static final String REMARK = ".remark";

  private static final int BUTTON_CHARS = 300;

  /** The parameters of {@code session/request_permission}. */
  record Buttons(ToolCard toolCall, List<Button> options) {}

  record Button(String optionId, String name, String kind) {}

  /** The parameters of {@code elicitation/create}. */
  record Form(String mode, String message, JsonNode requestedSchema) {}

  private InteractionForms() {}

  /**
   * An editor shows the title of a command's card as the command, so that is all it holds. ACP's
   * buttons take no text, so only an editor with {@code forms} can give a denial's reason.
   */
  static Buttons permission(InteractionRequested asked, PathMapper paths, boolean forms) {
    List<ToolCard.Part> content = new ArrayList<>();
    ApprovalText.cautionsOf(asked).forEach(text -> content.add(ToolCard.Shown.verbatim(text)));
    ApprovalText.detailsOf(asked).map(ToolCard.Shown::verbatim).ifPresent(content::add);
    for (FileChanged file : asked.changes()) {
      if (file.diff() == null) {
        content.add(ToolCard.Shown.verbatim(file.path() + " would be " + file.change() + "."));
      }
      DiffSides.of(paths.forEditor(file.path()), file).forEach(content::add);
    }
    List<Button> buttons = new ArrayList<>();
    for (Choice option : asked.options()) {
      buttons.add(
          new Button(
              option.id(),
              Text.oneLine(ApprovalText.describe(option, asked), BUTTON_CHARS),
              kindOf(option.kind())));
    }
    if (forms) {
      buttons.add(new Button(DENY_WITH_REASON, "Deny, and say why", "reject_once"));
    }
    return new Buttons(
        card(asked, ApprovalText.commandOf(asked).orElse(asked.title()), content), buttons);
  }

  /** Asks why a request is denied. */
  static Form reason(InteractionRequested asked) {
    ObjectNode schema = Json.object().put("type", "object");
    schema.withObjectProperty("properties").set(REASON, textField("Why not?"));
    return new Form("form", "Deny: " + asked.title(), schema);
  }

  /** A question for an editor that has no forms: a button for each suggested answer. */
  static Buttons choice(InteractionRequested asked, Question question) {
    List<Button> buttons = new ArrayList<>();
    for (String option : optionsOf(question)) {
      buttons.add(
          new Button(
              String.valueOf(buttons.size()),
              Text.oneLine(titleOf(option, question), BUTTON_CHARS),
              "allow_once"));
    }
    buttons.add(
        new Button(SKIP, question.optional() ? "Leave it out" : "Do not answer", "reject_once"));
    List<ToolCard.Part> content =
        Stream.concat(
                Stream.of(asked.title()).filter(title -> !title.equals(question.text())),
                ApprovalText.cautionsOf(asked).stream())
            .map(ToolCard.Shown::verbatim)
            .toList();
    return new Buttons(card(asked, question.text(), content), buttons);
  }

  /** The answer on a button of a {@link #choice}, unless it is the one that gives none. */
  static Optional<String> suggestion(Question question, String pressed) {
    List<String> options = optionsOf(question);
    return IntStream.range(0, options.size())
        .filter(i -> pressed.equals(String.valueOf(i)))
        .mapToObj(options::get)
        .findFirst();
  }

  static Form form(InteractionRequested asked) {
    ObjectNode schema = Json.object().put("type", "object");
    for (Question question : asked.questions()) {
      schema.withObjectProperty("properties").set(question.id(), field(question));
      if (takesARemark(question)) {
        schema.withObjectProperty("properties").set(question.id() + REMARK, textField("A remark"));
      }
      if (!question.optional()) {
        schema.withArrayProperty("required").add(question.id());
      }
    }
    String message =
        Stream.concat(Stream.of(asked.title()), ApprovalText.cautionsOf(asked).stream())
            .collect(Collectors.joining("\n\n"));
    return new Form("form", message, schema);
  }

  /** The answers in a form that was filled in, without the questions that were left out. */
  static Map<String, List<String>> answers(InteractionRequested asked, JsonNode content) {
    Map<String, List<String>> answers = new LinkedHashMap<>();
    for (Question question : asked.questions()) {
      JsonNode value = content.path(question.id());
      List<String> given =
          Stream.concat(
                  value.isArray() ? value.valueStream() : Stream.of(value),
                  takesARemark(question)
                      ? Stream.of(content.path(question.id() + REMARK))
                      : Stream.empty())
              .map(node -> node.asText(""))
              .filter(text -> !text.isBlank())
              .toList();
      if (!given.isEmpty()) {
        answers.put(question.id(), given);
      }
    }
    return answers;
  }

  private static boolean takesARemark(Question question) {
    return !question.options().isEmpty() && !question.closed() && question.type() == null;
  }

  private static List<String> optionsOf(Question question) {
    return question.options().isEmpty() && "boolean".equals(question.type())
        ? List.of("true", "false")
        : question.options();
  }

  private static String titleOf(String option, Question question) {
    String description = question.descriptions().get(option);
    return description == null ? option : option + ": " + description;
  }

  private static ObjectNode textField(String title) {
    return Json.object().put("title", title).put("type", "string");
  }

  private static ObjectNode field(Question question) {
    ObjectNode field = textField(question.text());
    if (question.options().isEmpty() || "boolean".equals(question.type())) {
      return field.put("type", requireNonNullElse(question.type(), "string"));
    }
    ObjectNode choices =
        question.multiple() ? field.put("type", "array").putObject("items") : field;
    if (question.descriptions().isEmpty()) {
      choices.put("type", "string").set("enum", Json.tree(question.options()));
    } else {
      ArrayNode titled = choices.putArray(question.multiple() ? "anyOf" : "oneOf");
      question
          .options()
          .forEach(
              option ->
                  titled.addObject().put("const", option).put("title", titleOf(option, question)));
    }
    return field;
  }

  private static ToolCard card(
      InteractionRequested asked, String title, List<ToolCard.Part> content) {
    return new ToolCard(
        requireNonNullElse(asked.call(), asked.id()),
        title,
        asked.tool() == null ? null : ToolCards.kindOf(asked.tool().kind()),
        ToolCard.Status.PENDING,
        asked.input(),
        List.of(),
        content);
  }

  /**
   * Of Drover's kinds only the start is fixed, and ACP has four: {@code allow_session} is {@code
   * allow_always}.
   */
  private static String kindOf(String kind) {
    return (kind.startsWith("allow") ? "allow" : "reject")
        + (kind.endsWith("_once") || !kind.contains("_") ? "_once" : "_always");
  }
}
