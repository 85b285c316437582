package dev.drover.worker.usage;

/**
 * Takes the JSON out of a reply's body. The first byte tells plain JSON from server-sent events, as
 * some servers name the wrong content type. It holds no line in memory.
 */
final class ReplyFraming {
  private static final String DATA = "data:";

  private enum State {
    UNDECIDED,
    PLAIN_JSON,
    FIELD_NAME,
    EVENT_DATA,
    OTHER_FIELD
  }

  private final JsonScanner json;
  private State state = State.UNDECIDED;

  /** How much of {@link #DATA} the line has begun with. */
  private int matched;

  private boolean afterReturn;

  ReplyFraming(JsonScanner json) {
    this.json = json;
  }

  void accept(byte[] bytes) {
    for (byte next : bytes) {
      // White space and a byte order mark decide nothing.
      if (state == State.UNDECIDED && next > ' ') {
        state = next == '{' || next == '[' ? State.PLAIN_JSON : State.FIELD_NAME;
      }
      if (state == State.PLAIN_JSON) {
        json.accept(next);
      } else if (state != State.UNDECIDED) {
        acceptOfEvent(next);
      }
    }
    json.flush();
  }

  private void acceptOfEvent(byte next) {
    if (next == '\r' || (next == '\n' && !afterReturn)) {
      endLine();
    } else if (state == State.EVENT_DATA) {
      json.accept(next);
    } else if (state == State.FIELD_NAME && next != '\n') {
      if (next != DATA.charAt(matched)) {
        state = State.OTHER_FIELD;
      } else if (++matched == DATA.length()) {
        state = State.EVENT_DATA;
      }
    }
    afterReturn = next == '\r';
  }

  private void endLine() {
    if (state == State.EVENT_DATA) {
      json.accept((byte) '\n');
    } else if (state == State.FIELD_NAME && matched == 0) {
      json.endValue();
    }
    state = State.FIELD_NAME;
    matched = 0;
  }
}
