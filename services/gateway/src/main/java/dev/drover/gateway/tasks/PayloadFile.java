package dev.drover.gateway.tasks;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.NewTask;
import dev.drover.model.event.Blob;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import dev.drover.platform.blobs.Blobs;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The fields of a task's payload that are not its prompt. They go with the prompt as an upload, and
 * so reach the agent, and stay out of the diff, as any attachment does.
 */
final class PayloadFile {
  private static final String NAME = "payload.json";
  private static final String TYPE = "application/json";
  private static final int MAX_BYTES = 1 << 20;

  private final byte[] json;

  private PayloadFile(byte[] json) {
    this.json = json;
  }

  /** Empty unless the task asks for it, and its prompt leaves something out. */
  static Optional<PayloadFile> of(NewTask task) {
    Optional<String> promptField =
        Stream.of("prompt", "text")
            .filter(name -> task.payload().path(name).isTextual())
            .findFirst();
    if (!task.attachPayload() || promptField.isEmpty() || task.payload().size() == 1) {
      return Optional.empty();
    }
    ObjectNode others = Json.object().setAll((ObjectNode) task.payload());
    byte[] json = Json.bytes(others.without(promptField.get()));
    if (json.length > MAX_BYTES) {
      throw ErrorCode.TOO_LARGE.exception(
          "The payload's other fields take %d bytes, and the limit is %d. Send more as an attachment."
              .formatted(json.length, MAX_BYTES));
    }
    return Optional.of(new PayloadFile(json));
  }

  NewSession attachedTo(NewSession session) {
    Blob upload = Blobs.describe(null, json, TYPE).named(NAME);
    return Records.with(
        session,
        "attachments",
        Stream.concat(session.attachments().stream(), Stream.of(upload)).toList());
  }

  /** Blocks. */
  Blob storeIn(Blobs blobs) {
    return blobs.put(null, json, TYPE);
  }
}
