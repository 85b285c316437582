package dev.drover.platform.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.Error;
import com.networknt.schema.ExecutionContext;
import com.networknt.schema.Schema;
import java.time.Duration;
import java.util.List;

/**
 * What the check of one schema, or of one answer, may cost. Steps are counted, so that the verdict
 * does not depend on a machine's load. The clock is for a schema whose single steps are slow.
 */
final class Effort {
  private static final long MAX_STEPS = 4_000_000;
  private static final Duration MAX_TIME = Duration.ofSeconds(20);
  private static final int MAX_NESTING = 800;

  /** An error is kept until the end, so this bounds the memory. */
  private static final int STEPS_PER_ERROR = 20;

  /** Its message is a sentence. */
  static final class Exhausted extends RuntimeException {
    private Exhausted(String why) {
      super(why, null, false, false);
    }
  }

  private final long deadline = System.nanoTime() + MAX_TIME.toNanos();
  private long steps;

  void spend(long more) {
    steps += more;
    if (steps > MAX_STEPS || System.nanoTime() - deadline > 0) {
      throw new Exhausted("it takes too much work.");
    }
  }

  /** Each keyword that the validator applies is a step. */
  List<Error> validate(Schema schema, JsonNode value) {
    ExecutionContext counting =
        new ExecutionContext(schema.createExecutionContext().getExecutionConfig()) {
          @Override
          public void evaluationPathAddLast(String keyword) {
            if (getEvaluationSchema().size() > MAX_NESTING) {
              throw new Exhausted("the schema's references lead in a circle, or too deep.");
            }
            spend(1);
            super.evaluationPathAddLast(keyword);
          }

          @Override
          public void addError(Error error) {
            spend(STEPS_PER_ERROR);
            super.addError(error);
          }
        };
    try {
      schema.validate(counting, value);
    } catch (StackOverflowError e) {
      throw new Exhausted("the schema nests too deeply.");
    }
    return counting.getErrors();
  }
}
