package dev.drover.gateway.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.model.DroverException;
import dev.drover.model.api.Policy;
import dev.drover.model.api.Policy.Effect;
import dev.drover.model.event.ToolCall;
import dev.drover.platform.settings.StoredSettings;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompiledPolicyTest {
  private static CompiledPolicy builtIn(String id) {
    return new CompiledPolicy(PolicyCatalog.find(StoredSettings.EMPTY, id).orElseThrow());
  }

  private static CompiledPolicy allowing(String condition) {
    return new CompiledPolicy(
        new Policy(
            "p", null, List.of(new Policy.Rule(null, condition, Effect.ALLOW, null)), Effect.DENY));
  }

  private static Effect of(CompiledPolicy judge, ToolCall call) {
    return judge.rule(call, "bot", Map.of()).effect();
  }

  private static ToolCall command(String text) {
    return new ToolCall("Shell", "execute", text, List.of(), false);
  }

  private static ToolCall edit(boolean outside, String... paths) {
    return new ToolCall("Edit", "edit", null, List.of(paths), outside);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ls; rm x",
        "ls && rm x",
        "ls || rm x",
        "ls | rm x",
        "ls & rm x",
        "ls\nrm x",
        "ls |& rm x",
        "ls $(rm x)",
        "ls `rm x`",
        "ls >x",
        "ls <(rm x)",
        "bash -lc 'ls; rm x'",
        "ls\rrm x",
        "ls '\\'; rm x"
      })
  void aRuleForOneCommandIsNotPassedByChainingAnother(String script) {
    CompiledPolicy judge = allowing("command.startsWith('ls')");
    assertThat(of(judge, command("ls -l; ls 'a; rm x'"))).isEqualTo(Effect.ALLOW);
    assertThat(of(judge, command(script))).isNotEqualTo(Effect.ALLOW);
  }

  @Test
  void whatIsNotKnownIsNeverAllowed() {
    assertThat(of(allowing("true"), null)).isEqualTo(Effect.ASK);
    assertThat(of(allowing("true"), command(null))).isEqualTo(Effect.ASK);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "labels.missing == 'x'",
        "args[5] == 'x'",
        "1 / (size(args) - size(args)) == 1",
        "dyn(name)",
        "args.all(a, args.all(b, args.all(c, true)))"
      })
  void anErrorInARuleAsks(String condition) {
    assertThat(
            of(
                allowing(condition),
                command(condition.contains("all") ? "ls" + " a".repeat(100) : "ls")))
        .isEqualTo(Effect.ASK);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "name",
        "comand == 'x'",
        "name ==",
        "paths == 1",
        "((",
        "a b",
        "name == 'x",
        "#"
      })
  void aRuleThatIsNoConditionIsRefused(String condition) {
    assertThatThrownBy(() -> allowing(condition))
        .isInstanceOf(DroverException.class)
        .hasMessageStartingWith("Rule 1")
        .message()
        .doesNotContain("EOF", "expecting", "token", "input");
  }

  @Test
  void readOnlyLooksAndChangesNothing() {
    CompiledPolicy judge = builtIn("read-only");
    assertThat(
            Stream.of("ls *.java | wc -l", "git diff --stat 2>&1", "grep -r x . 2>/dev/null")
                .map(text -> of(judge, command(text))))
        .containsOnly(Effect.ALLOW);
    assertThat(
            Stream.of(
                    "cat a >b",
                    "./ls",
                    "git push",
                    "git diff --output=x",
                    "git diff *",
                    "git -c core.pager=x log",
                    "find . -delete",
                    "echo $(rm x)")
                .map(text -> of(judge, command(text))))
        .containsOnly(Effect.DENY);
    assertThat(of(judge, edit(false, "a"))).isEqualTo(Effect.DENY);
  }

  @Test
  void editsAllowsOnlyPlainFilesOfTheWorkspace() {
    CompiledPolicy judge = builtIn("edits");
    assertThat(of(judge, edit(false, "a.txt", "src/b.txt"))).isEqualTo(Effect.ALLOW);
    assertThat(
            Stream.of(
                    edit(true, "a", "/b"),
                    edit(false),
                    edit(false, "a", "sub/.git/config"),
                    command("make"))
                .map(call -> of(judge, call)))
        .containsOnly(Effect.ASK);
  }
}
