package dev.drover.gateway.policy;

import static java.util.Objects.requireNonNullElse;

import dev.cel.bundle.Cel;
import dev.cel.bundle.CelFactory;
import dev.cel.common.CelOptions;
import dev.cel.common.CelValidationException;
import dev.cel.common.types.ListType;
import dev.cel.common.types.MapType;
import dev.cel.common.types.SimpleType;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelRuntime;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.api.Policy;
import dev.drover.model.api.Policy.Effect;
import dev.drover.model.api.Policy.Ruling;
import dev.drover.model.event.ToolCall;
import dev.drover.model.internal.ErrorCode;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One policy, compiled. Immutable. Compiling the first is slow, so do that off the event loop. */
public final class CompiledPolicy {
  private static final Cel CEL =
      CelFactory.plannerCelBuilder()
          .setOptions(
              CelOptions.current()
                  .enableHeterogeneousNumericComparisons(true)
                  .maxExpressionCodePointSize(4096)
                  .comprehensionMaxIterations(10_000)
                  .build())
          .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
          .addVar("name", SimpleType.STRING)
          .addVar("kind", SimpleType.STRING)
          .addVar("command", SimpleType.STRING)
          .addVar("program", SimpleType.STRING)
          .addVar("args", ListType.create(SimpleType.STRING))
          .addVar("paths", ListType.create(SimpleType.STRING))
          .addVar("outside", SimpleType.BOOL)
          .addVar("agent", SimpleType.STRING)
          .addVar("labels", MapType.create(SimpleType.STRING, SimpleType.STRING))
          .setResultType(SimpleType.BOOL)
          .build();

  private final Policy policy;
  private final List<CelRuntime.Program> conditions;

  /** Throws a {@link DroverException} that names a rule which does not compile. */
  public CompiledPolicy(Policy policy) {
    this.policy = policy;
    this.conditions = IntStream.range(0, policy.rules().size()).mapToObj(this::compile).toList();
  }

  /**
   * Each command of a script is ruled on by itself, and the least lenient ruling holds. What cannot
   * be read whole may be denied, but is never allowed.
   *
   * @param call absent if it is not known
   */
  public Ruling rule(@Nullable ToolCall call, String agent, Map<String, String> labels) {
    ToolCall known = requireNonNullElse(call, new ToolCall("", "other", null, List.of(), false));
    Map<String, Object> facts =
        Map.of(
            "name",
            known.name(),
            "kind",
            known.kind(),
            "paths",
            known.paths(),
            "outside",
            known.outside(),
            "agent",
            agent,
            "labels",
            labels);
    if (call != null && !call.kind().equals("execute")) {
      return rule(facts, "", List.of());
    }
    String script = requireNonNullElse(known.command(), "");
    return ShellScript.commandsOf(script)
        .flatMap(
            commands ->
                commands.stream()
                    .map(words -> rule(facts, String.join(" ", words), words))
                    .max(Comparator.comparing(Ruling::effect)))
        .orElseGet(() -> atMostAsk(rule(facts, script, List.of())));
  }

  private static Ruling atMostAsk(Ruling ruling) {
    return ruling.effect() == Effect.ALLOW
        ? new Ruling(Effect.ASK, ruling.by(), "No rule can tell all that this call would run.")
        : ruling;
  }

  private Ruling rule(Map<String, Object> facts, String command, List<String> words) {
    Map<String, Object> variables = new HashMap<>(facts);
    variables.put("command", command);
    variables.put("program", words.isEmpty() ? "" : words.get(0));
    variables.put("args", words.stream().skip(1).toList());
    for (int i = 0; i < conditions.size(); i++) {
      Policy.Rule rule = policy.rules().get(i);
      try {
        if ((Boolean) conditions.get(i).eval(variables)) {
          return new Ruling(rule.then(), by(nameOf(i)), rule.message());
        }
      } catch (CelEvaluationException | RuntimeException e) {
        return new Ruling(
            Effect.ASK,
            by(nameOf(i)),
            "The rule failed: " + Text.oneLine(String.valueOf(e.getMessage()), 300));
      }
    }
    return new Ruling(requireNonNullElse(policy.otherwise(), Effect.ASK), by("otherwise"), null);
  }

  private CelRuntime.Program compile(int rule) {
    try {
      return CEL.createProgram(CEL.compile(policy.rules().get(rule).when()).getAst());
    } catch (CelValidationException e) {
      throw invalid(rule, CelProblems.explain(e));
    } catch (CelEvaluationException e) {
      throw invalid(rule, String.valueOf(e.getMessage()));
    }
  }

  private DroverException invalid(int rule, String problem) {
    return ErrorCode.INVALID_REQUEST.exception(
        "Rule %s is no condition in CEL: %s. It can use name, kind, command, program, args, paths, outside, agent and labels."
            .formatted(nameOf(rule), Text.oneLine(problem, 300)));
  }

  private String nameOf(int rule) {
    return requireNonNullElse(policy.rules().get(rule).name(), String.valueOf(rule + 1));
  }

  private String by(String rule) {
    return "policy:" + policy.id() + "/" + rule;
  }
}
