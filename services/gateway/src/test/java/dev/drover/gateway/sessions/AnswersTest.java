package dev.drover.gateway.sessions;

import static dev.drover.gateway.sessions.SessionRig.ANN;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.SessionId;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionRequested.Question;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.json.Json;
import dev.drover.platform.secrets.SecretAnswers;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Answers to a form. */
class AnswersTest {
  private static final String ANSWER =
      "{'session':'%s','interaction':'i1','key':'k','answers':{%s}}";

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
      'pin':'1234'                    | ok
      'pin':'1234','zone':'eu'        | ok
      'zone':'eu'                     | invalid_request: This is a question: give 'answers' for pin, zone (optional).
      'pin':'1234','other':'x'        | invalid_request: This is a question: give 'answers' for pin, zone (optional).
      'pin':'12.5'                    | invalid_request: The answer to 'pin' must be a whole number.
      'pin':'1234','zone':'mars'      | invalid_request: The answer to 'zone' must be among: eu, us.
      'pin':'1234','zone':['eu','us'] | invalid_request: The answer to 'zone' must be one value.
      """)
  void eachFieldIsCheckedAndNoErrorRepeatsAnAnswer(String answers, String outcome) {
    assertThat(rig.outcome(ANN, "answer", ANSWER, asking(), answers)).isEqualTo(outcome);
  }

  @Test
  void aSecretAnswerIsEncryptedForItsSessionAndNeitherItNorItsHashIsServed() {
    SessionId id = asking();
    JsonNode receipt = rig.run(ANN, "answer", ANSWER, id, "'pin':'918273645546','zone':'eu'");

    InteractionResolved stored = rig.gateway.session(id).secretAnswers().get(0);
    assertThat(Json.text(rig.gateway.session(id))).doesNotContain("918273645546");
    assertThat(SecretAnswers.decrypt(stored, id, rig.keys))
        .hasValue(Map.of("pin", List.of("918273645546")));
    assertThat(SecretAnswers.decrypt(stored, rig.create(), rig.keys)).isEmpty();
    assertThat(rig.gateway.events(id))
        .last()
        .extracting(Event::data)
        .isEqualTo(
            new InteractionResolved(
                "i1",
                Decision.ALLOW,
                null,
                Map.of("pin", List.of("[secret]"), "zone", List.of("eu")),
                null,
                "ann"));
    assertThat(rig.run(ANN, "answer", ANSWER, id, "'pin':'1'"))
        .as("A repeat of the key tells nothing of the answer")
        .isEqualTo(receipt);
  }

  private SessionId asking() {
    SessionId id = rig.create();
    List<Question> form =
        List.of(
            new Question("pin", "PIN", List.of(), false).withType("integer").secret(true),
            new Question("zone", "Zone", List.of("eu", "us"), false).closed(true).optional(true));
    rig.gateway.append(rig.gateway.event(id, new SessionAssigned("w1", 1)).inEpoch(1));
    rig.gateway.append(
        rig.gateway.event(id, InteractionRequested.questions("i1", null, form)).inEpoch(1));
    return id;
  }
}
