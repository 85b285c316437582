package dev.drover.gateway.sessions;

import static dev.drover.gateway.sessions.SessionRig.ANN;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Requests that name a check. */
class VerifyRequestsTest {
  @AutoClose private SessionRig rig;

  @BeforeEach
  void start(@TempDir Path directory) {
    rig = new SessionRig(directory, "{}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'command':' '}                            | 'verify.command' is empty
      {'command':'','attempts':2}                | 'verify.command' is empty
      {'attempts':2}                             | command
      {'command':'x','attempts':0}               | attempts
      {'command':'x','attempts':21}              | attempts
      {'command':'x','timeout':'5ms'}            | must be from 1s to
      {'command':'x','timeout':'2d'}             | must be from 1s to
      {'command':'x','protect':['']}             | 'verify.protect'
      {'command':'x','protect':['/etc/passwd']}  | relative to the workspace
      {'command':'x','protect':['a/../../b']}    | stay inside it
      {'command':'x','protect':['!tests']}       | cannot make an exception
      {'command':'x','protect':['tests/[a']}     | The glob 'tests/[a' of 'verify.protect' cannot be read
      {'command':'x','protect':['*a*a*a*a*']}    | more than 4 stars
      """)
  void aCheckThatCouldNotWorkIsRefusedAtOnce(String verify, String cause) {
    assertThat(
            List.of(
                rig.outcome(ANN, "create", "{'agent':'full','verify':%s}", verify),
                rig.outcome(ANN, "update", "{'session':'%s','verify':%s}", rig.create(), verify)))
        .allSatisfy(outcome -> assertThat(outcome).startsWith("invalid_request").contains(cause));
  }

  @Test
  void theViewShowsTheCheckWhichAChangeKeepsReplacesOrDrops() {
    JsonNode made =
        rig.run(ANN, "create", "{'agent':'full','verify':{'command':'make','attempts':2}}");
    String id = made.path("id").asText();

    assertThat(
            rig.run(ANN, "update", "{'session':'%s','title':'x'}", id)
                .at("/verify/attempts")
                .asInt())
        .isEqualTo(2);
    assertThat(
            rig.run(ANN, "update", "{'session':'%s','verify':{'command':'ant'}}", id)
                .path("verify"))
        .hasToString("{\"command\":\"ant\"}");
    assertThat(rig.run(ANN, "update", "{'session':'%s','verify':null}", id).has("verify"))
        .isFalse();
  }

  @Test
  void anEarlierReleaseThatStillRunsGetsNoCheck() {
    rig.isUpgraded = false;

    assertThat(rig.outcome(ANN, "create", "{'agent':'full','verify':{'command':'make'}}"))
        .startsWith("upgrade_required");
  }
}
