package dev.drover.launcher.chat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.api.Answer;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionRequested.Choice;
import dev.drover.model.event.Payload.InteractionRequested.Kind;
import dev.drover.model.event.Payload.InteractionRequested.Question;
import dev.drover.model.event.ToolCall;
import dev.drover.model.json.Json;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class InteractionDialogTest {
  private static String question(String title, String command, JsonNode input) {
    ToolCall tool = new ToolCall("tool", "other", command, List.of(), false);
    return new InteractionDialog(
            new InteractionRequested(
                "i", Kind.PERMISSION, title, "c", input, List.of(), List.of(), tool, null, null))
        .question();
  }

  private static final InteractionRequested WRITE =
      new InteractionRequested(
          "i",
          Kind.PERMISSION,
          "Write a.txt",
          "c",
          Json.object().put("content", "new"),
          List.of(),
          List.of(),
          null,
          null,
          null);
  private static final Question COLOUR =
      new Question("colour", "Which colour?", List.of("Red", "Blue"), false)
          .withDescriptions(Map.of("Blue", "Like the sky"));

  private static InteractionDialog form(Question... questions) {
    return new InteractionDialog(
        new InteractionRequested(
            "i",
            Kind.QUESTION,
            "shop: Order",
            null,
            null,
            List.of(),
            List.of(questions),
            null,
            null,
            null));
  }

  private static Question field(String id) {
    return new Question(id, id, List.of(), false);
  }

  private static List<String> answer(Question question, String reply) {
    return form(question).reply(reply).orElseThrow().answers().get(question.id());
  }

  @Test
  void aWriteShowsItsDiffItsWarningAndWhatAlwaysWouldAllow() {
    InteractionDialog dialog =
        new InteractionDialog(
            WRITE
                .withChanges(
                    List.of(new FileChanged("a.txt", "modified", "@@ -1 +1 @@\n-old\n+new\n")))
                .withWarning("It is tracked.")
                .withGrant("edits", false)
                .withOptions(
                    List.of(
                        new Choice("allow", "allow_once", "Allow"),
                        new Choice("allow_session", "allow_session", "Always allow"),
                        new Choice("never", "reject_always", "Never", "Not in this project"))));

    assertThat(dialog.question())
        .isEqualTo(
            """
            ? Allow Write a.txt
              a.txt would be modified:
              @@ -1 +1 @@
              -old
              +new
              Warning: It is tracked.
              a. Always allow: edits
              1. Never: Not in this project""");
    assertThat(dialog.reply("a")).contains(Answer.choose("allow_session"));
    assertThat(dialog.reply("1")).contains(Answer.choose("never"));
    assertThat(dialog.reply("a bit risky")).contains(Answer.deny("a bit risky"));
    assertThatThrownBy(() -> dialog.reply("2")).hasMessage("There is no option 2.");
    assertThatThrownBy(() -> new InteractionDialog(WRITE).reply("always"))
        .hasMessageContaining("cannot be allowed for the whole session");
  }

  @Test
  void aPageIsNamedByItsRealHost() {
    assertThat(
            new InteractionDialog(WRITE.withUrl("https://bank.example@other.example/x@y"))
                .question())
        .contains("page on other.example:");
    assertThat(
            new InteractionDialog(WRITE.withUrl("https://other.example\\@bank.example")).question())
        .contains("page on other.example:");
    assertThat(new InteractionDialog(WRITE.withUrl("https://bänk.example")).question())
        .contains("page on xn--bnk-qla.example:");
    assertThat(new InteractionDialog(WRITE.withUrl("javascript:1")).question())
        .doesNotContain("javascript");
  }

  @Test
  void anOptionAndARemarkAreBothSent() {
    assertThat(form(COLOUR).question())
        .isEqualTo("shop: Order\n? Which colour?\n  1. Red\n  2. Blue: Like the sky");
    assertThat(answer(COLOUR, "2: but darker, please"))
        .containsExactly("Blue", "but darker, please");
    assertThat(answer(COLOUR, "2 shades of green")).containsExactly("2 shades of green");
    assertThat(
            answer(new Question("q", "Sizes?", List.of("S", "M", "L"), true), "1, 3: if in stock"))
        .containsExactly("S", "L", "if in stock");
    assertThatThrownBy(() -> answer(COLOUR.closed(true), "2: but darker"))
        .hasMessageContainingAll(
            COLOUR.text(), "must be a number from the list.", COLOUR.options().get(0));
  }

  @Test
  void aFormChecksEachFieldAndLeavesOutWhatIsSkipped() {
    InteractionDialog dialog =
        form(
            field("count").withType("integer"),
            field("note").optional(true),
            field("gift").withType("boolean"),
            field("key").secret(true));

    assertThatThrownBy(() -> dialog.reply("1.5")).hasMessageEndingWith("must be a whole number.");
    assertThatThrownBy(() -> dialog.reply("")).hasMessageStartingWith("This needs an answer.");
    List.of("3", "", "y").forEach(reply -> assertThat(dialog.reply(reply)).isEmpty());
    assertThat(dialog.isSecret()).isTrue();
    assertThat(dialog.reply(" 1, 2 "))
        .contains(
            Answer.of(
                Map.of("count", List.of("3"), "gift", List.of("true"), "key", List.of(" 1, 2 "))));
  }

  @Test
  void aFormCanBeLeftEmptyOrDeclined() {
    assertThat(form(field("note").optional(true)).reply("")).contains(Answer.allow());
    assertThat(form(COLOUR).reply("/deny Not now")).contains(Answer.deny("Not now"));
  }

  @Test
  void aNumberAmongNumbersIsTheOptionAndNotItsPlace() {
    assertThat(answer(new Question("q", "How many?", List.of("2", "4"), false).closed(true), "2"))
        .containsExactly("2");
  }

  @Test
  void aWriteShowsWhatItsTitleLeavesOut() {
    JsonNode input = Json.object().put("path", "/a.txt").put("content", "one\ntwo\n");

    assertThat(question("Write /a.txt", null, input))
        .isEqualTo("? Allow Write /a.txt\n  content: one\n    two");
  }

  @Test
  void aCommandIsNotSaidTwice() {
    JsonNode input = Json.object().put("command", "ls").put("description", "Lists files");

    assertThat(question("Bash ls", "ls", input)).isEqualTo("? Allow Bash ls");
  }

  @Test
  void whatIsCutIsCounted() {
    JsonNode input = Json.object().put("content", "x".repeat(10_000));

    assertThat(question("Write", null, input)).endsWith("(and 6009 more characters)");
  }
}
