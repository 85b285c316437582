package dev.drover.launcher.chat.text;

/** A line whose every space counts, such as one of a diff. Its text is not yet printable. */
public record StyledLine(Style style, String text) {
  public String painted() {
    return style.paint(text);
  }
}
