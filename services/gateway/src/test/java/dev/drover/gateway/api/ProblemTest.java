package dev.drover.gateway.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.DroverException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ProblemTest {
  @Test
  void everyCodeInTheManualHasTheStatusThatItIsListedUnder() throws IOException {
    List<MatchResult> rows =
        Pattern.compile("(?m)^\\| ([45]\\d\\d) \\|(.*)")
            .matcher(Files.readString(Path.of("../../docs/reference/routes.md")))
            .results()
            .toList();

    assertThat(rows).hasSizeGreaterThan(8);
    for (MatchResult row : rows) {
      assertThat(Pattern.compile("`([a-z_]+)`").matcher(row.group(2)).results())
          .isNotEmpty()
          .allSatisfy(
              code ->
                  assertThat(Problem.of(new DroverException(code.group(1), "")).status())
                      .as(code.group(1))
                      .hasToString(row.group(1)));
    }
  }
}
