package dev.drover.load.stream;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One client's end of a stream of messages. Every system's JSON goes through the same parser here,
 * so that the client costs each of them the same.
 */
public final class Channel {
  private static final JsonFactory JSON = new JsonFactory();

  private final Consumer<Load> starter;
  private volatile @Nullable Tally tally;

  /** The starter has the other end write a load. It does not wait for the messages. */
  public Channel(Consumer<Load> starter) {
    this.starter = starter;
  }

  /** For a client that only listens to a load that something else starts. */
  public static Channel listening() {
    return new Channel(load -> {});
  }

  /** From now on, messages are checked against this tally. */
  public void expect(Tally next) {
    tally = next;
  }

  public void start(Load load) {
    starter.accept(load);
  }

  public void fail(Throwable cause) {
    Tally current = tally;
    if (current != null) {
      current.fail(cause);
    }
  }

  /** Takes a message that has nothing around it. */
  public void onText(String text) {
    Tally current = tally;
    if (current != null) {
      current.accept(text.toCharArray(), 0, text.length());
    }
  }

  /** Takes a Drover event or an ACP update, and finds the messages in it. */
  public void onJson(byte[] json, int offset, int length) {
    Tally current = tally;
    if (current == null) {
      return;
    }
    try (JsonParser parser = JSON.createParser(json, offset, length)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        if (token != JsonToken.VALUE_STRING) {
          continue;
        }
        String field = parser.currentName();
        if (parser.getParsingContext().getNestingDepth() == 1) {
          if (field.equals("op")
              || (field.equals("type")
                  && !parser.getText().equals(current.load().kind().eventType))) {
            return;
          }
        } else if (field == null || field.equals("text")) {
          current.accept(
              parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength());
        }
      }
    } catch (IOException e) {
      current.fail(e);
    }
  }

  public void onJson(byte[] json) {
    onJson(json, 0, json.length);
  }
}
