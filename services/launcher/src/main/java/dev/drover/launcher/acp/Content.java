package dev.drover.launcher.acp;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import org.jspecify.annotations.Nullable;

/** ACP's content block: a piece of a prompt or of a message. Bytes are in base64. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type", defaultImpl = Content.Unknown.class)
@JsonSubTypes({
  @JsonSubTypes.Type(name = "text", value = Content.Words.class),
  @JsonSubTypes.Type(name = "image", value = Content.Image.class),
  @JsonSubTypes.Type(name = "resource_link", value = Content.Link.class),
  @JsonSubTypes.Type(name = "resource", value = Content.Embedded.class)
})
sealed interface Content {
  record Words(String text) implements Content {}

  record Image(String data, String mimeType) implements Content {}

  record Link(String uri) implements Content {}

  record Embedded(Resource resource) implements Content {}

  record Unknown() implements Content {}

  /** It has either text or a blob. */
  record Resource(
      String uri, @Nullable String mimeType, @Nullable String text, @Nullable String blob) {}
}
