package dev.drover.model.event;

import org.jspecify.annotations.Nullable;

/** A reference to bytes in the blob store. */
public record Blob(String blob, long bytes, String contentType, @Nullable String name) {
  public Blob named(@Nullable String fileName) {
    return new Blob(blob, bytes, contentType, fileName);
  }
}
