package dev.drover.modules.claude;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionRequested.Choice;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.modules.Scripts;
import dev.drover.modules.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClaudeApprovalsTest {
  @TempDir Path workspace;

  private FileChanged change(String tool, String input) {
    return ProposedChanges.of(workspace, tool, Scripts.json(input)).orElseThrow();
  }

  private static JsonNode allow(Wire wire, String option, Map<String, List<String>> answers) {
    String id = wire.only(InteractionRequested.class).id();
    wire.driver.answer(new InteractionResolved(id, Decision.ALLOW, option, answers, null, "test"));
    return wire.lastSent().at("/response/response");
  }

  private static Wire asking(Wire wire, String request) {
    return wire.hear(
        "{'type':'control_request','request_id':'r','request':{'subtype':'can_use_tool',%s}}"
            .formatted(request));
  }

  @Test
  void anApprovalHasItsWarningItsSuggestionsAndWhoMayAnswer() {
    List<InteractionRequested> asked = Replay.of("approvals").all(InteractionRequested.class);
    assertThat(asked)
        .extracting(
            each -> each.options().stream().map(Choice::id).toList(),
            InteractionRequested::personOnly,
            each -> each.warning() != null)
        .containsExactly(
            tuple(List.of("allow", "accept_edits", "deny"), false, false),
            tuple(List.of("allow", "deny"), true, true),
            tuple(List.of("allow", "allow_pattern_1", "deny"), false, false),
            tuple(List.of("allow", "deny"), false, true));
    assertThat(asked.get(0).changes().get(0).diff()).contains("+two\n");
    assertThat(asked.get(3).warning()).contains("sensitive file");
    assertThat(
            asking(Replay.wire(null), "'matched_ask_rule':{'source':'userSettings'}")
                .only(InteractionRequested.class)
                .personOnly())
        .isTrue();
  }

  @Test
  void aSuggestionHoldsOnlyForTheSessionAndNeverGoesRoundAPolicy() {
    String request =
        "'tool_name':'Bash','permission_suggestions':[{'type':'addRules','behavior':'allow',"
            + "'destination':'localSettings','rules':[{'toolName':'Bash','ruleContent':'npm *'}]}]";
    assertThat(
            allow(asking(Replay.wire(null), request), "allow_pattern_1", Map.of())
                .at("/updatedPermissions/0/destination")
                .asText())
        .isEqualTo("session");

    Wire enforced = asking(Replay.wireWith("approvals", "careful"), request);
    assertThat(enforced.only(InteractionRequested.class).options()).hasSize(2);
    assertThat(allow(enforced, "allow_pattern_1", Map.of()).has("updatedPermissions")).isFalse();
  }

  @Test
  void anOptionAndARemarkBothReachTheModel() {
    Wire wire =
        asking(
            Replay.wire(null),
            "'tool_name':'AskUserQuestion','input':{'questions':[{'question':'Colour'}]}");
    assertThat(
            allow(wire, null, Map.of("q1", List.of("Red", "but darker")))
                .at("/updatedInput/answers/Colour")
                .asText())
        .isEqualTo("Red, but darker");
  }

  @Test
  void anMcpServersFormAndUrlAreAskedAndAnsweredInItsTypes() {
    // The replay checks that the answer has a number where the real CLI got one.
    assertThat(Replay.of("mcp").all(InteractionRequested.class))
        .extracting(
            InteractionRequested::title,
            InteractionRequested::personOnly,
            InteractionRequested::url)
        .containsExactly(
            tuple("mcp__t__form", false, null),
            tuple("t: Who?", false, null),
            tuple("mcp__t__url", true, null),
            tuple("t: Connect", true, "https://example.com/c"));
  }

  @Test
  void eachToolThatWritesShowsItsDiffAgainstTheFile() throws IOException {
    Files.writeString(workspace.resolve("a"), "one\nx\nx\n");
    Files.writeString(
        workspace.resolve("n"), "{\"cells\":[{\"id\":\"c\",\"source\":[\"a\\n\",\"b\"]}]}");

    assertThat(change("Write", "{'file_path':'new','content':'hi'}"))
        .isEqualTo(new FileChanged("new", "created", "@@ -0,0 +1,1 @@\n+hi\n"));
    assertThat(change("Write", "{'file_path':'a','content':'one'}"))
        .isEqualTo(new FileChanged("a", "modified", "@@ -1,3 +1,1 @@\n one\n-x\n-x\n"));
    assertThat(change("Edit", "{'file_path':'a','old_string':'on','new_string':'$1'}").diff())
        .isEqualTo("@@ -1,3 +1,3 @@\n-one\n+$1e\n x\n x\n");
    assertThat(
            change(
                    "MultiEdit",
                    "{'file_path':'a','edits':[{'old_string':'one','new_string':'x'},"
                        + "{'old_string':'x','new_string':'y','replace_all':true}]}")
                .diff())
        .endsWith("-one\n-x\n-x\n+y\n+y\n+y\n");
    assertThat(
            change("NotebookEdit", "{'notebook_path':'n','cell_id':'c','new_source':'a'}").diff())
        .endsWith(" a\n-b\n");
  }

  @Test
  void aFileOutsideTheWorkspaceIsNeverRead(@TempDir Path outside) throws IOException {
    Path hidden = Files.writeString(outside.resolve("key"), "secret\nold\n");
    Files.createSymbolicLink(workspace.resolve("link"), hidden);

    assertThat(change("Write", "{'file_path':'link','content':'new'}").diff())
        .contains("+new", "not shown")
        .doesNotContain("secret");
    assertThat(change("Edit", "{'file_path':'link','old_string':'old','new_string':'new'}").diff())
        .contains("-old\n+new", "Only the replaced text")
        .doesNotContain("secret");
  }

  @Test
  void aLongFileStillGetsADiff() throws IOException {
    Files.writeString(
        workspace.resolve("a"),
        IntStream.range(0, 20_000).mapToObj(n -> "<" + n + ">\n").collect(Collectors.joining()));

    assertThat(change("Edit", "{'file_path':'a','old_string':'<9000>','new_string':'x'}").diff())
        .startsWith("@@ -8998,7 +8998,7 @@\n")
        .contains("-<9000>\n+x\n");
    assertThat(
            change("Edit", "{'file_path':'a','old_string':'<','new_string':'[','replace_all':true}")
                .diff())
        .hasLineCount(40_001);
  }
}
