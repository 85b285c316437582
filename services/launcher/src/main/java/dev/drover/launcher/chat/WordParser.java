package dev.drover.launcher.chat;

import java.util.List;
import org.jline.reader.CompletingParsedLine;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser;

/**
 * Finds the word before the cursor. A prompt is prose, so unlike JLine's own parser this one knows
 * no quotes. A space in a path is written with a backslash before it.
 */
final class WordParser implements Parser {
  @Override
  public ParsedLine parse(String line, int codePoints, ParseContext context) {
    int cursor = line.offsetByCodePoints(0, codePoints);
    int start = cursor;
    while (start > 0
        && (!Character.isWhitespace(line.charAt(start - 1)) || line.startsWith("\\ ", start - 2))) {
      start--;
    }
    return new Word(line, cursor, line.substring(start, cursor));
  }

  private record Word(String line, int cursor, String word) implements CompletingParsedLine {
    @Override
    public CharSequence escape(CharSequence candidate, boolean complete) {
      return candidate;
    }

    @Override
    public int rawWordCursor() {
      return rawWordLength();
    }

    @Override
    public int rawWordLength() {
      return word.codePointCount(0, word.length());
    }

    @Override
    public int wordCursor() {
      return word.length();
    }

    @Override
    public int wordIndex() {
      return 0;
    }

    @Override
    public List<String> words() {
      return List.of(word);
    }
  }
}
