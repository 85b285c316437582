package dev.drover.gateway.policy;

import dev.cel.common.CelIssue;
import dev.cel.common.CelValidationException;

/** Says in plain words why CEL does not compile. */
public final class CelProblems {
  private CelProblems() {}

  public static String explain(CelValidationException failure) {
    CelIssue first = failure.getErrors().get(0);
    return inPlainWords(first.getMessage())
        + ", at column "
        + (Math.max(0, first.getSourceLocation().getColumn()) + 1);
  }

  /** The parser lists the tokens of its grammar that it expected. */
  private static String inPlainWords(String issue) {
    if (issue.matches(
        "(?s)(mismatched input|extraneous input|missing|no viable|token recognition).*")) {
      return issue.contains("'<EOF>'")
          ? "it ends too early"
          : "it has a mistake in its brackets, quotes or operators";
    }
    return issue
        .replace(" (in container '')", "")
        .replaceFirst("^expected type 'bool' but found '.*'", "it must be true or false");
  }
}
