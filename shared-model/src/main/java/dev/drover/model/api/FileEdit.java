package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.drover.model.event.Blob;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a file of a parked session's workspace, or deletes it. Give one of {@code text}, {@code
 * content} and {@code delete}.
 *
 * @param path a path from the workspace's root
 * @param text the file's new content
 * @param content the new content as an upload, in place of {@code text}
 * @param delete deletes the file
 */
public record FileEdit(
    String path,
    @Nullable String text,
    @Nullable Blob content,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean delete) {
  public FileEdit {
    if (Stream.of(text != null, content != null, delete).filter(given -> given).count() != 1) {
      throw new IllegalArgumentException("give one of 'text', 'content' and 'delete'");
    }
  }

  public static FileEdit writing(String path, String text) {
    return new FileEdit(path, text, null, false);
  }

  public static FileEdit deleting(String path) {
    return new FileEdit(path, null, null, true);
  }
}
