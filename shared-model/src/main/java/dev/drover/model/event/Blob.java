package dev.drover.model.event;

import dev.drover.model.internal.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A reference to bytes in the blob store.
 *
 * @param blob the id, for {@code GET /v1/blobs/ID}
 * @param bytes the size
 * @param contentType the media type
 * @param name the file's name, if it has one
 */
public record Blob(
    String blob, @Schema(required = true) long bytes, String contentType, @Nullable String name) {
  public Blob named(@Nullable String fileName) {
    return new Blob(blob, bytes, contentType, fileName);
  }
}
