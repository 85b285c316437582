package dev.drover.launcher.chat.text;

import dev.drover.model.Text;
import org.commonmark.node.Code;
import org.commonmark.node.Emphasis;
import org.commonmark.node.HardLineBreak;
import org.commonmark.node.HtmlInline;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.node.SoftLineBreak;
import org.commonmark.node.StrongEmphasis;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStringBuilder;
import org.jline.utils.AttributedStyle;

/** The text of a paragraph, a heading or a cell. It hides nothing: a link shows its address. */
final class InlineMarkdown {
  private final AttributedStringBuilder text = new AttributedStringBuilder();

  private InlineMarkdown() {}

  static AttributedString of(Node block, AttributedStyle style) {
    InlineMarkdown inline = new InlineMarkdown();
    inline.addChildren(block, style);
    return inline.text.toAttributedString();
  }

  private void addChildren(Node parent, AttributedStyle style) {
    for (Node node = parent.getFirstChild(); node != null; node = node.getNext()) {
      add(node, style);
    }
  }

  private void add(Node node, AttributedStyle style) {
    if (node instanceof org.commonmark.node.Text words) {
      add(words.getLiteral(), style);
    } else if (node instanceof Code code) {
      add(code.getLiteral(), style.foreground(AttributedStyle.CYAN));
    } else if (node instanceof HtmlInline html) {
      add(html.getLiteral(), style);
    } else if (node instanceof SoftLineBreak || node instanceof HardLineBreak) {
      add("\n", style);
    } else if (node instanceof Emphasis) {
      addChildren(node, style.italic());
    } else if (node instanceof StrongEmphasis strong) {
      // Agents write bold with stars, and mean a name such as __init__.py by underscores.
      String kept = "__".equals(strong.getOpeningDelimiter()) ? "__" : "";
      add(kept, style);
      addChildren(node, kept.isEmpty() ? style.bold() : style);
      add(kept, style);
    } else if (node instanceof Link link) {
      addLink(link, link.getDestination(), style);
    } else if (node instanceof Image image) {
      addLink(image, image.getDestination(), style);
    } else {
      addChildren(node, style);
    }
  }

  private void addLink(Node link, String address, AttributedStyle style) {
    int start = text.length();
    addChildren(link, style.underline());
    if (!text.subSequence(start, text.length()).toString().equals(address)) {
      add(" (" + address + ")", style.faint());
    }
  }

  /** The parser decodes entities, even that of Esc, so a printable source is not enough. */
  private void add(String literal, AttributedStyle style) {
    text.append(Text.printable(literal), style);
  }
}
