package dev.drover.platform.checkpoint;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.drover.model.Ids;
import java.util.HexFormat;
import java.util.List;

/**
 * Where some bytes are stored.
 *
 * @param chunks each is the name of a pack, a slash, and the chunk's SHA-256
 * @param depth above 0, the chunks hold a longer list of chunks, one to a line, of one depth less
 */
public record Content(
    List<String> chunks, @JsonInclude(JsonInclude.Include.NON_DEFAULT) int depth) {
  static String packOf(String chunk) {
    return chunk.substring(0, chunk.indexOf('/'));
  }

  static String hashOf(String chunk) {
    return chunk.substring(chunk.indexOf('/') + 1);
  }

  static String hashOf(byte[] bytes) {
    return HexFormat.of().formatHex(Ids.sha256().digest(bytes));
  }
}
