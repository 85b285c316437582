package dev.drover.launcher.batch;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.launcher.commands.InputFile;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** Reads a batch's items from JSON Lines or a JSON list. The gateway judges their fields. */
final class ItemList {
  private static final String EXAMPLE = "{\"key\": \"a\", \"prompt\": \"fix the typos\"}";

  private static final ObjectReader READER =
      Json.mapper()
          .reader()
          .without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .with(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY)
          .withFeatures(JsonReadFeature.ALLOW_YAML_COMMENTS, JsonReadFeature.ALLOW_JAVA_COMMENTS);

  private ItemList() {}

  static List<Listed<ObjectNode>> in(InputFile file) {
    List<Listed<ObjectNode>> items = new ArrayList<>();
    try (JsonParser parser = READER.createParser(file.text())) {
      boolean isList = parser.nextToken() == JsonToken.START_ARRAY;
      JsonToken next = isList ? parser.nextToken() : parser.currentToken();
      for (; next != null && next != JsonToken.END_ARRAY; next = parser.nextToken()) {
        int line = parser.currentTokenLocation().getLineNr();
        Listed.add(items, item(parser, file, line), file, line);
      }
      if (isList && parser.nextToken() != null) {
        throw file.mistake(
            parser.currentTokenLocation().getLineNr(),
            "More follows the end of the list. Write one list, or one item on each line.");
      }
    } catch (JsonProcessingException e) {
      throw file.mistake(
          e.getLocation() == null ? 1 : e.getLocation().getLineNr(),
          "This is not valid JSON. Write one list, or one item on each line, such as " + EXAMPLE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (items.isEmpty()) {
      throw ErrorCode.INVALID_REQUEST.exception(
          file.name() + " has no item. Write one on each line, such as " + EXAMPLE);
    }
    return items;
  }

  /** A mistake has the line where the item starts, as a missing brace shows only on a later one. */
  private static ObjectNode item(JsonParser parser, InputFile file, int line) throws IOException {
    if (!parser.isExpectedStartObjectToken()) {
      throw file.mistake(line, "An item is an object, such as " + EXAMPLE);
    }
    try {
      return READER.readTree(parser);
    } catch (MismatchedInputException e) {
      throw file.mistake(
          line,
          "The item has the field '%s' twice.".formatted(Text.oneLine(parser.currentName(), 64)));
    } catch (StreamConstraintsException e) {
      throw file.mistake(line, "The item nests too deeply, or has too long a name or number.");
    } catch (JsonParseException e) {
      JsonLocation at = e.getLocation();
      throw file.mistake(
          line,
          "The item is not valid JSON. Reading it stopped at line %d, column %d."
              .formatted(at.getLineNr(), at.getColumnNr()));
    }
  }
}
