package dev.drover.gateway.automations;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cel.bundle.Cel;
import dev.cel.bundle.CelFactory;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelOptions;
import dev.cel.common.CelValidationException;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.navigation.CelNavigableAst;
import dev.cel.common.types.MapType;
import dev.cel.common.types.SimpleType;
import dev.cel.common.values.NullValue;
import dev.cel.parser.CelParserFactory;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelRuntime;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.policy.CelProblems;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.internal.Records;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** CEL over a firing's event, compiled. Compiling and evaluating are not for the event loop. */
final class Expression {
  private static final int MAX_CHARS = 2048;
  private static final int MAX_LOOPS = 6;
  private static final Cel OVER_EVENT = celWith("event");
  private static final Cel OVER_FORGE = celWith("event", "forge");

  /** The values of the variables. */
  record Variables(Map<String, Object> values) {
    static Variables of(JsonNode event, @Nullable JsonNode forge) {
      return new Variables(
          forge == null
              ? Map.of("event", valueOf(event))
              : Map.of("event", valueOf(event), "forge", valueOf(forge)));
    }
  }

  private final String field;
  private final String source;
  private final CelAbstractSyntaxTree tree;
  private final CelRuntime.Program program;

  /** Throws a {@link DroverException} that names the field and the mistake. */
  Expression(String field, String source, boolean hasForge) {
    this.field = field;
    this.source = source;
    Cel cel = hasForge ? OVER_FORGE : OVER_EVENT;
    try {
      tree = cel.compile(source).getAst();
      program = cel.createProgram(tree);
    } catch (CelValidationException e) {
      throw invalid(
          CelProblems.explain(e) + ". It can use " + (hasForge ? "event and forge" : "event"));
    } catch (CelEvaluationException e) {
      throw invalid(String.valueOf(e.getMessage()));
    }
    checkForgeFields();
    if (hasForge) {
      checkTypes();
    }
    if (nodes(tree, CelExpr.ExprKind.Kind.COMPREHENSION).count() > MAX_LOOPS) {
      throw invalid("it has more than " + MAX_LOOPS + " macros that loop");
    }
    // Each round could double a text, and so fill the gateway's memory.
    if (has(CelExpr.ExprKind.Kind.COMPREHENSION) && adds()) {
      throw invalid("it cannot have both + and a macro that loops");
    }
  }

  static Expression condition(String field, String source, boolean hasForge) {
    Expression condition = new Expression(field, source, hasForge);
    if (!List.of(SimpleType.BOOL, SimpleType.DYN).contains(condition.tree.getResultType())) {
      throw condition.invalid("it must be true or false");
    }
    return condition;
  }

  /** Whether its value can hold anything of an event's. */
  boolean usesVariables() {
    return has(CelExpr.ExprKind.Kind.IDENT);
  }

  /** A string, a number, a boolean, a list or a map. A null is the empty string. */
  Object evaluate(Variables variables) {
    try {
      Object value = program.eval(variables.values());
      return value instanceof NullValue ? "" : value;
    } catch (CelEvaluationException | RuntimeException e) {
      throw Problem.invalid(
          "'%s' cannot work out '%s': %s."
              .formatted(
                  field,
                  Text.oneLine(source, 100),
                  Text.oneLine(String.valueOf(e.getMessage()), 200)
                      .replaceAll("^evaluation error[^ ]*( at \\S+)?:? |\\.$", "")));
    }
  }

  /** A misspelt field would otherwise filter every delivery. */
  private void checkForgeFields() {
    List<String> known = Records.jsonNames(ForgeVariable.class);
    nodes(tree, CelExpr.ExprKind.Kind.SELECT)
        .map(CelExpr::select)
        .filter(select -> select.operand().identOrDefault().name().equals("forge"))
        .map(CelExpr.CelSelect::field)
        .filter(name -> !known.contains(name))
        .findFirst()
        .ifPresent(
            name -> {
              throw invalid("'forge' has no '" + name + "'. It has " + String.join(", ", known));
            });
  }

  /** So would a misspelt type. */
  private void checkTypes() {
    Pattern.compile("[\"']((?:issue|pull_request)\\.\\w+)[\"']")
        .matcher(source.contains("forge.type") ? source : "")
        .results()
        .map(quoted -> quoted.group(1))
        .filter(type -> !ForgeVariable.SUBJECT_TYPE.matcher(type).matches())
        .findFirst()
        .ifPresent(
            type -> {
              throw invalid("no event has the type '" + type + "'");
            });
  }

  /** It asks the source, as macros add sums of their own to the tree. */
  private boolean adds() {
    try {
      return nodes(
              CelParserFactory.standardCelParserBuilder().build().parse(source).getAst(),
              CelExpr.ExprKind.Kind.CALL)
          .anyMatch(node -> node.call().function().equals("_+_"));
    } catch (CelValidationException e) {
      throw invalid(CelProblems.explain(e));
    }
  }

  private boolean has(CelExpr.ExprKind.Kind kind) {
    return nodes(tree, kind).findAny().isPresent();
  }

  private static Stream<CelExpr> nodes(CelAbstractSyntaxTree tree, CelExpr.ExprKind.Kind kind) {
    return CelNavigableAst.fromAst(tree)
        .getRoot()
        .allNodes()
        .map(node -> node.expr())
        .filter(node -> node.getKind() == kind);
  }

  private DroverException invalid(String problem) {
    return Problem.invalid(
        "'%s' has CEL that is not valid, '%s': %s."
            .formatted(field, Text.oneLine(source, 60), Text.oneLine(problem, 300)));
  }

  private static Object valueOf(JsonNode json) {
    if (json.isObject()) {
      Map<String, Object> fields = new LinkedHashMap<>();
      json.properties().forEach(field -> fields.put(field.getKey(), valueOf(field.getValue())));
      return fields;
    }
    if (json.isArray()) {
      return json.valueStream().map(Expression::valueOf).toList();
    }
    if (json.isNumber()) {
      return json.canConvertToExactIntegral() && json.canConvertToLong()
          ? (Object) json.longValue()
          : (Object) json.doubleValue();
    }
    if (json.isBoolean()) {
      return json.booleanValue();
    }
    return json.isNull() ? NullValue.NULL_VALUE : json.asText();
  }

  private static Cel celWith(String... variables) {
    var builder =
        CelFactory.plannerCelBuilder()
            .setOptions(
                CelOptions.current()
                    .enableHeterogeneousNumericComparisons(true)
                    .maxExpressionCodePointSize(MAX_CHARS)
                    .comprehensionMaxIterations(10_000)
                    .build())
            .setStandardMacros(CelStandardMacro.STANDARD_MACROS);
    for (String name : variables) {
      builder.addVar(name, MapType.create(SimpleType.STRING, SimpleType.DYN));
    }
    return builder.build();
  }
}
