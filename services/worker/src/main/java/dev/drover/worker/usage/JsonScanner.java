package dev.drover.worker.usage;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.async.ByteArrayFeeder;
import dev.drover.worker.usage.ReplyField.Place;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Finds the {@link ReplyField}s in JSON values that come in pieces. Jackson's non-blocking parser
 * holds each token whole, so it gets only the start of a long one. Malformed JSON is skipped until
 * {@link #endValue}.
 */
final class JsonScanner {
  private static final int TOKEN_BYTES = 128;

  /** A tool's input can have any names, which must not fill a table that all parsers share. */
  private static final JsonFactory JSON =
      JsonFactory.builder().disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES).build();

  private final ReplyFigures figures;
  private final byte[] pending = new byte[2048];

  /** Jackson limits the depth. */
  private final Deque<Place> enclosing = new ArrayDeque<>();

  private Place place = ReplyField.ROOT;
  private @Nullable JsonParser parser;
  private int size;
  private long tokenBytes;
  private boolean inString;
  private boolean escaped;
  private boolean malformed;

  JsonScanner(ReplyFigures figures) {
    this.figures = figures;
  }

  void accept(byte next) {
    if (malformed) {
      return;
    }
    if (!inString) {
      inString = next == '"';
      tokenBytes = isPartOfNumber(next) ? tokenBytes + 1 : 0;
      keepIfShort(next);
    } else if (next == '"' && !escaped) {
      endString();
    } else if (next == '\\' && !escaped) {
      escaped = true;
    } else {
      tokenBytes++;
      // Only ASCII is kept, so a cut never splits a character or an escape.
      keepIfShort(next < ' ' || (escaped && next != '/') ? (byte) '?' : next);
      escaped = false;
    }
  }

  /** Parses all that has been accepted. */
  void flush() {
    parse(0);
    figures.onOpenText(inString && place.field() == ReplyField.TEXT ? tokenBytes : 0);
  }

  /** What comes next starts a new value, whatever came before. */
  void endValue() {
    flush();
    if (malformed || inString || !enclosing.isEmpty()) {
      parser = null;
      enclosing.clear();
      place = ReplyField.ROOT;
      tokenBytes = 0;
      inString = false;
      escaped = false;
      malformed = false;
    }
  }

  private static boolean isPartOfNumber(byte next) {
    return (next >= '0' && next <= '9') || next == '.' || next == '-' || next == '+';
  }

  private void endString() {
    long dropped = tokenBytes - TOKEN_BYTES;
    inString = false;
    tokenBytes = 0;
    if (dropped > 0) {
      // The string is parsed by itself, so that no other gets its length.
      flush();
      pending[size++] = '"';
      parse(dropped);
    } else {
      keepIfShort((byte) '"');
    }
  }

  private void keepIfShort(byte next) {
    if (tokenBytes <= TOKEN_BYTES) {
      pending[size++] = next;
      if (size == pending.length) {
        flush();
      }
    }
  }

  private void parse(long dropped) {
    int length = size;
    size = 0;
    if (length == 0 || malformed) {
      return;
    }
    try {
      if (parser == null) {
        parser = JSON.createNonBlockingByteArrayParser();
      }
      ((ByteArrayFeeder) parser.getNonBlockingInputFeeder()).feedInput(pending, 0, length);
      for (JsonToken token = parser.nextToken();
          token != null && token != JsonToken.NOT_AVAILABLE;
          token = parser.nextToken()) {
        onToken(parser, token, dropped);
      }
    } catch (IOException | RuntimeException notJson) {
      // The reply must reach the agent, whatever the parser makes of it.
      malformed = true;
    }
  }

  private void onToken(JsonParser source, JsonToken token, long dropped) throws IOException {
    ReplyField field = place.field();
    if (token.isStructStart()) {
      enclosing.push(place);
    } else if (token.isStructEnd()) {
      place = enclosing.pop();
    } else if (token == JsonToken.FIELD_NAME) {
      place = enclosing.element().member(source.currentName());
    } else if (field != null && token.isNumeric()) {
      figures.onNumber(field, source.getDoubleValue());
    } else if (field != null && token == JsonToken.VALUE_STRING) {
      figures.onString(field, source.getText(), source.getTextLength() + dropped);
    }
  }
}
