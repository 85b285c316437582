package dev.drover.launcher.chat.text;

import dev.drover.model.Text;
import java.util.ArrayList;
import java.util.List;
import org.jline.utils.AttributedString;

/**
 * Markdown that arrives in pieces. What later text cannot change is given once, to be printed. The
 * rest is given as often as it is asked for, to be drawn again.
 */
public final class MarkdownStream {
  /** A longer block is settled as it stands, as each frame reads all that is open. */
  private static final int MAX_OPEN_CHARS = 16_000;

  private final List<String> lines = new ArrayList<>();
  private final StringBuilder lastLine = new StringBuilder();
  private boolean begun;

  /** A blank row is due, if any more follows. */
  private boolean gap;

  public void add(String piece) {
    int start = 0;
    for (int end = piece.indexOf('\n'); end >= 0; end = piece.indexOf('\n', start)) {
      String line = Text.printable(lastLine.append(piece, start, end + 1).toString());
      lines.add(line.substring(0, line.length() - 1));
      lastLine.setLength(0);
      start = end + 1;
    }
    lastLine.append(piece, start, piece.length());
  }

  /** The rows that have become final since the last call. */
  public List<AttributedString> takeSettled(int width) {
    List<AttributedString> rows = take(new MarkdownBlocks(lines).settledLines(), width);
    if (lastLine.length() + lines.stream().mapToLong(String::length).sum() > MAX_OPEN_CHARS) {
      rows.addAll(takeAll(width));
    }
    return rows;
  }

  /** All that is left. More may still be added, and an open block of code then goes on. */
  public List<AttributedString> takeAll(int width) {
    if (!lastLine.isEmpty()) {
      add("\n");
    }
    return take(lines.size(), width);
  }

  /** How what is left looks for now. */
  public List<AttributedString> open(int width) {
    List<String> all = new ArrayList<>(lines);
    if (!lastLine.isEmpty()) {
      all.add(Text.printable(lastLine.toString()));
    }
    return new MarkdownBlocks(all).rows(width, begun, gap);
  }

  private List<AttributedString> take(int count, int width) {
    MarkdownBlocks blocks = new MarkdownBlocks(lines.subList(0, count));
    List<AttributedString> rows = blocks.rows(width, begun, gap);
    gap = blocks.endsWithGap() || (rows.isEmpty() && gap);
    begun |= !rows.isEmpty();
    lines.subList(0, count).clear();
    lines.addAll(0, blocks.openFence());
    return rows;
  }
}
