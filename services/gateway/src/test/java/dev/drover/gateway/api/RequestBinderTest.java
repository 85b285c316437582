package dev.drover.gateway.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.gateway.face.ApiTable;
import dev.drover.model.DroverException;
import dev.drover.model.json.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestBinderTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          prompt   | 'session':'s_1','txt':'x'           | 'txt'; the nearest is 'text', and the fields are agent, attachments, last, model, steer, text.
          stop     | 'session':'s_1','force':true        | 'force'; send none.
          task     | 'task':'s_1','zzz':1                | 'zzz'; the fields are wait.
          files    | 'session':'s_1','zzz':1             | 'zzz'; the fields are path.
          dispatch | 'payload':'x','zzz':1               | 'zzz'; the fields are adminBudget, agent, approvalTimeout, approvals, attachPayload, attachments, budget, capability, delegation, failOnDenied, labels, mode, model, onFailure, onLost, outputSchema, payload, project, reasoning, recovery, sandbox, team, timeout, title, verify, wait, workerSelector, workspace.
          dispatch | 'payload':'x','workspace':{'kind':'scratch','zzz':1} | 'workspace.zzz'; the fields are credential, kind, lfs, path, ref, setup, submodules, url.
          """)
  void anUnknownFieldIsRefusedWithTheFieldsOfThatVeryRequest(
      String op, String fields, String refusal) {
    assertThatThrownBy(() -> bind(op, fields))
        .hasMessage("The request is not valid: there is no field " + refusal);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          prompt   | 'text':'x'                            | 'session' is required
          prompt   | 'session':7,'text':'x'                | 'session' must be a string
          prompt   | 'session':'../x','text':'x'           | There is no session '../x'
          task     | 'task':'../x'                         | There is no task '../x'
          prompt   | 'session':'s_1'                       | 'text' is required
          events   | 'session':'s_1','after':'soon'        | 'after' must be a
          events   | 'session':'s_1','after':1,'tail':1    | give 'after' or 'tail', not both
          task     | 'task':'s_1','wait':'2h'              | 'wait' is wrong: give true, false, or a positive duration
          dispatch | 'agent':'a'                           | 'payload' is required
          """)
  void aFieldThatDoesNotFitIsNamed(String op, String fields, String refusal) {
    assertThatThrownBy(() -> bind(op, fields))
        .isInstanceOf(DroverException.class)
        .hasMessageContaining(refusal);
  }

  @Test
  void anOperationThatWasReleasedIgnoringUnknownFieldsStillDoes() {
    assertThat(bind("workers", "'_':'1700000000'")).isEqualTo(new NoFields());
  }

  @Test
  void aDeclarationThatCouldNotBeCheckedIsRefused() {
    assertThatThrownBy(
            () ->
                Operation.get("peek", "/v1/peek", NoFields.class, Status.class)
                    .summary("Peek")
                    .needs(Right.READ_SESSION)
                    .servedByItsFace())
        .hasMessage("peek needs a request that is AboutSession");
    assertThatThrownBy(
            () ->
                Operation.get("peek", "/v1/peek", NoFields.class, Status.class)
                    .summary("Peek")
                    .servedByItsFace())
        .hasMessage("peek needs a right");
  }

  private static Record bind(String op, String fields) {
    return RequestBinder.bind(
        ApiTable.named(op),
        Json.parseObject(("{" + fields + "}").replace('\'', '"').getBytes(UTF_8)));
  }
}
