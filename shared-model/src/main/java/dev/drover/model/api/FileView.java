package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.drover.model.event.Blob;
import dev.drover.model.internal.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A file or a directory in a workspace.
 *
 * @param type {@code file}, {@code directory}, or in a listing {@code link}
 * @param bytes the file's size
 * @param text the content of a UTF-8 file of up to 100 KiB
 * @param content the content of any other file, as a blob
 * @param entries what a directory holds, sorted by name
 * @param more the directory holds more than is listed
 */
public record FileView(
    String path,
    @Schema(values = {"file", "directory", "link"}) String type,
    long bytes,
    @Nullable String text,
    @Nullable Blob content,
    @Nullable List<FileView> entries,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean more) {}
