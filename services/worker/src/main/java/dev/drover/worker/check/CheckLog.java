package dev.drover.worker.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.Text;
import dev.drover.model.event.Check;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckOutput;
import dev.drover.worker.redact.Redactor;
import dev.drover.worker.redact.Secrets;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.util.function.Consumer;

/**
 * Turns what a check prints into events: the beginning as it comes, and of a flood only the end as
 * well. Secrets are taken out first, so that no cut leaves half of one. One thread at a time may
 * use it.
 */
final class CheckLog {
  static final int LIVE_CHARS = 1 << 20;

  private final Consumer<Payload> events;
  private final Redactor redactor =
      new Redactor((turn, piece) -> add(((CheckOutput) piece).text()));
  private final CharsetDecoder decoder =
      UTF_8.newDecoder().onMalformedInput(CodingErrorAction.REPLACE);

  /** The first bytes of a character. */
  private ByteBuffer undecoded = ByteBuffer.allocate(0);

  private String end = "";
  private long printed;
  private long told;

  CheckLog(Secrets secrets, Consumer<Payload> events) {
    this.events = events;
    redactor.learn(secrets);
  }

  void write(byte[] bytes) {
    undecoded =
        ByteBuffer.allocate(undecoded.remaining() + bytes.length).put(undecoded).put(bytes).flip();
    decode(false);
  }

  /** Tells what is still untold, and returns the end of the output. */
  String close() {
    decode(true);
    redactor.flush();
    String rest = Text.tail(end, (int) Math.min(printed - told, end.length()));
    long skipped = printed - told - rest.length();
    if (skipped > 0) {
      events.accept(new CheckOutput("\n[%d characters are left out]\n".formatted(skipped)));
    }
    if (!rest.isEmpty()) {
      events.accept(new CheckOutput(rest));
    }
    return end;
  }

  private void decode(boolean isLast) {
    CharBuffer text = CharBuffer.allocate(undecoded.remaining());
    decoder.decode(undecoded, text, isLast);
    if (text.position() > 0) {
      redactor.accept(null, new CheckOutput(text.flip().toString()));
    }
  }

  private void add(String text) {
    printed += text.length();
    end = Text.tail(end + text, Check.OUTPUT_CHARS);
    if (told < LIVE_CHARS) {
      told = printed;
      events.accept(new CheckOutput(text));
    }
  }
}
