package dev.drover.agent.protocol;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.Driver;
import dev.drover.model.Text;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Payload.Media;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Turns the images and files among an agent's content blocks into {@link Media}. */
public final class Returned {
  private final Driver.Port port;

  public Returned(Driver.Port port) {
    this.port = port;
  }

  /**
   * Takes a block as MCP, ACP or Anthropic's API writes it. Returns whether it held any bytes.
   *
   * @param call the tool call that it is a result of
   */
  public boolean take(JsonNode block, @Nullable String call) {
    JsonNode holder =
        block.has("source")
            ? block.path("source")
            : block.has("resource") ? block.path("resource") : block;
    JsonNode data = holder.has("blob") ? holder.path("blob") : holder.path("data");
    String type =
        holder
            .path("mimeType")
            .asText(holder.path("media_type").asText("application/octet-stream"));
    if (!data.isTextual() || holder.path("type").asText().equals("text")) {
      return false;
    }
    byte[] bytes;
    try {
      bytes = Base64.getDecoder().decode(data.asText().replaceAll("\\s", ""));
    } catch (IllegalArgumentException notBase64) {
      return false;
    }
    Blob stored = port.store().put(bytes, Text.oneLine(type, 100));
    String name = holder.path("uri").asText("").replaceFirst("(?s).*/", "");
    port.emit(new Media(name.isEmpty() ? stored : stored.named(Text.oneLine(name, 200)), call));
    return true;
  }

  /** Takes each block that is not text. Returns whether there was none of another kind. */
  public boolean takeAll(Iterable<JsonNode> blocks, @Nullable String call) {
    boolean understood = true;
    for (JsonNode block : blocks) {
      understood &= block.has("text") || take(block, call);
    }
    return understood;
  }
}
