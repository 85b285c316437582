package dev.drover.launcher.reference;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;
import org.junit.jupiter.api.Test;

class MarkdownTest {
  private final Markdown page = new Markdown("Title", "a test", "Introduction.");

  private String cellOf(String markdown) {
    page.table(List.of("Column"), List.of(List.of(markdown)));
    var tables = List.of(TablesExtension.create());
    String html =
        HtmlRenderer.builder()
            .extensions(tables)
            .build()
            .render(Parser.builder().extensions(tables).build().parse(page.toString()));
    return html.substring(html.indexOf("<td>") + "<td>".length(), html.indexOf("</td>"));
  }

  @Test
  void textThatLooksLikeMarkupStaysTextInACell() {
    assertThat(cellOf(Markdown.prose("a|b *c* _d_ <e> [f] &amp; \\*\nand `x|<y>*` [g](api.md#h)")))
        .isEqualTo(
            "a|b *c* _d_ &lt;e&gt; [f] &amp;amp; \\* and <code>x|&lt;y&gt;*</code> <a href=\"api.md#h\">g</a>");
  }

  @Test
  void helpShowsFlagsAndQuotedWordsAsCodeButNotApostrophes() {
    assertThat(
            cellOf(CommandsPage.help("The agent's and users' 80%%: see 'drover a --b' or --c-d.")))
        .isEqualTo(
            "The agent's and users' 80%: see <code>drover a --b</code> or <code>--c-d</code>.");
  }

  @Test
  void twoHeadingsCannotShareAnAnchor() {
    page.section("`session.created`");

    assertThatThrownBy(() -> page.entry("SessionCreated")).hasMessageContaining("#sessioncreated");
  }
}
