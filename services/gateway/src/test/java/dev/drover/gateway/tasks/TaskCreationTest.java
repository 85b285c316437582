package dev.drover.gateway.tasks;

import static dev.drover.gateway.sessions.SessionRig.ANN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.gateway.sessions.SessionRig;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.NewTask;
import dev.drover.model.json.Json;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.schema.OutputSchema;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TaskCreationTest {
  @AutoClose private SessionRig rig;

  @BeforeEach
  void start(@TempDir Path directory) {
    rig = new SessionRig(directory, "{}");
  }

  @Test
  void aWrongSchemaIsRefusedWithItsPlaceAndNullIsNoSchema() {
    String task = "{'agent':'full','payload':'p','outputSchema':%s}";

    assertThat(rig.outcome(ANN, "dispatch", task, "{'items':{'type':'text'}}"))
        .startsWith("invalid_request: 'outputSchema' is wrong at /items/type");
    assertThat(rig.outcome(ANN, "dispatch", task, "null")).isEqualTo("ok");
    // gRPC has no whole numbers in a Value.
    assertThat(rig.outcome(ANN, "dispatch", task, "{'minItems':1.0}")).isEqualTo("ok");
  }

  @Test
  void aBatchsTenThousandCopiesOfASchemaAreCheckedOnce() {
    OutputSchemas schemas = new OutputSchemas(rig.gateway.loop.context());

    List<OutputSchema> admitted =
        rig.gateway.loop.await(
            () ->
                Future.all(
                        Stream.generate(
                                () -> schemas.admit(Json.object().put("type", "array"), "ann"))
                            .limit(10_000)
                            .toList())
                    .map(all -> all.<OutputSchema>list()));

    assertThat(Set.copyOf(admitted)).hasSize(1);
  }

  @Test
  void onlyFieldsThatThePromptLacksMakeAFileAndOnlyIfAsked() {
    Map<String, String> both = Map.of("prompt", "p", "text", "t");

    assertThat(PayloadFile.of(NewTask.forAgent("full", both))).isEmpty();
    assertThat(List.of("p", Map.of("text", "t"), Map.of("a", 1, "b", 2), List.of(1, 2)))
        .allMatch(payload -> PayloadFile.of(attaching(payload)).isEmpty());
    assertThat(
            PayloadFile.of(attaching(both))
                .orElseThrow()
                .attachedTo(NewSession.of("full"))
                .attachments())
        .containsExactly(
            Blobs.describe(null, Json.bytes(Map.of("text", "t")), "application/json")
                .named("payload.json"));
    assertThatThrownBy(
            () -> PayloadFile.of(attaching(Map.of("prompt", "p", "log", "x".repeat(1 << 20)))))
        .hasMessageContaining("the limit is 1048576");
  }

  private static NewTask attaching(Object payload) {
    return NewTask.forAgent("full", payload).withAttachPayload(true);
  }
}
