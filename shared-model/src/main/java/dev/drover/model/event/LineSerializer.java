package dev.drover.model.event;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.UTF8JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import java.io.IOException;

/** Writes a line of output. Most need no escape, and are copied whole instead of char by char. */
final class LineSerializer extends JsonSerializer<String> {
  @Override
  public void serialize(String line, JsonGenerator out, SerializerProvider provider)
      throws IOException {
    if (out instanceof UTF8JsonGenerator) {
      byte[] bytes = line.getBytes(ISO_8859_1);
      if (ByteScan.isPlain(bytes)) {
        out.writeRawUTF8String(bytes, 0, bytes.length);
        return;
      }
    }
    out.writeString(line);
  }
}
