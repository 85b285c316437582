package dev.drover.launcher.shell;

import java.io.ByteArrayOutputStream;

/** Finds Enter, {@code ~}, {@code .} among typed keys, as ssh does. {@code ~~} types one tilde. */
final class LeaveKeys {
  private enum State {
    LINE_START,
    AFTER_TILDE,
    IN_LINE,
    LEFT
  }

  private State state = State.LINE_START;

  /** The keys to pass on. A tilde that begins a line is held back until the next key. */
  byte[] filter(byte[] keys, int length) {
    ByteArrayOutputStream passed = new ByteArrayOutputStream();
    for (int i = 0; i < length && state != State.LEFT; i++) {
      byte key = keys[i];
      if (state == State.LINE_START && key == '~') {
        state = State.AFTER_TILDE;
      } else if (state == State.AFTER_TILDE && key == '.') {
        state = State.LEFT;
      } else {
        if (state == State.AFTER_TILDE && key != '~') {
          passed.write('~');
        }
        passed.write(key);
        state = key == '\r' || key == '\n' ? State.LINE_START : State.IN_LINE;
      }
    }
    return passed.toByteArray();
  }

  boolean wereTyped() {
    return state == State.LEFT;
  }
}
