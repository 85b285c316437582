package dev.drover.launcher.acp;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionRequested.Choice;
import dev.drover.model.event.Payload.InteractionRequested.Question;
import dev.drover.model.event.ToolCall;
import dev.drover.model.json.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class InteractionFormsTest {
  private static String titleOf(String title, ToolCall tool) {
    InteractionRequested asked =
        new InteractionRequested(
            "i",
            InteractionRequested.Kind.PERMISSION,
            title,
            "c",
            null,
            List.of(),
            List.of(),
            tool,
            null,
            null);
    return InteractionForms.permission(asked, new PathMapper(Path.of("/project")), false)
        .toolCall()
        .title();
  }

  @Test
  void aCommandIsPutToTheUserWholeAndAlone() {
    ToolCall shell = new ToolCall("Bash", "execute", "touch a\nrm b", List.of(), false);

    assertThat(titleOf("Bash touch a…", shell)).isEqualTo("touch a\nrm b");
  }

  private static InteractionRequested asking(Question... questions) {
    return new InteractionRequested(
        "i",
        InteractionRequested.Kind.QUESTION,
        "Order",
        null,
        null,
        List.of(),
        List.of(questions),
        null,
        null,
        null);
  }

  @Test
  void aWriteHasItsDiffAndOnlyKindsThatAcpKnows() {
    InteractionRequested write =
        asking()
            .withChanges(List.of(new FileChanged("a.txt", "modified", "@@ -1 +1 @@\n-old\n+new\n")))
            .withWarning("Careful.")
            .withGrant("edits", false)
            .withOptions(List.of(new Choice("allow_session", "allow_session", "Always allow")));

    InteractionForms.Buttons request =
        InteractionForms.permission(write, new PathMapper(Path.of("/project")), true);

    assertThat(request.toolCall().content())
        .containsExactly(
            ToolCard.Shown.verbatim("Warning: Careful."),
            new ToolCard.Diff("/project/a.txt", "old\n", "new\n"));
    assertThat(request.options())
        .containsExactly(
            new InteractionForms.Button("allow_session", "Always allow: edits", "allow_always"),
            new InteractionForms.Button(
                InteractionForms.DENY_WITH_REASON, "Deny, and say why", "reject_once"));
  }

  @Test
  void aFormHasTypesAndRemarksAndLeavesOutWhatIsEmpty() {
    InteractionRequested asked =
        asking(
            new Question("colour", "Colour?", List.of("Red"), false)
                .withDescriptions(Map.of("Red", "Warm")),
            new Question("size", "Size?", List.of("S"), false).closed(true).optional(true),
            new Question("count", "How many?", List.of(), false).withType("integer"));

    JsonNode schema = InteractionForms.form(asked).requestedSchema();

    assertThat(schema.path("properties").fieldNames())
        .toIterable()
        .containsExactly("colour", "colour.remark", "size", "count");
    assertThat(schema.at("/properties/colour/oneOf/0/title").asText()).isEqualTo("Red: Warm");
    assertThat(schema.at("/properties/count/type").asText()).isEqualTo("integer");
    assertThat(schema.path("required"))
        .extracting(JsonNode::asText)
        .containsExactly("colour", "count");
    assertThat(
            InteractionForms.answers(
                asked,
                Json.object()
                    .put("colour", "Red")
                    .put("colour.remark", "dark")
                    .putNull("size")
                    .put("count", 3)))
        .isEqualTo(Map.of("colour", List.of("Red", "dark"), "count", List.of("3")));
  }

  @Test
  void anyOtherRequestKeepsItsTitle() {
    ToolCall edit = new ToolCall("Edit", "edit", null, List.of("a"), false);

    assertThat(titleOf("Edit a", edit)).isEqualTo("Edit a");
    assertThat(titleOf("Go on?", null)).isEqualTo("Go on?");
  }
}
