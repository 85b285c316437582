package dev.drover.launcher.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.launcher.commands.InputFile;
import dev.drover.model.DroverException;
import dev.drover.model.json.Json;
import dev.drover.platform.config.CommandWords;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files of repositories and of items, as people save them. */
class ListsTest {
  private static final String APP = "https://example.com/app.git";

  @TempDir private Path here;

  private static InputFile file(String text) {
    return InputFile.of("list", text.getBytes(UTF_8));
  }

  private List<Listed<String>> repos(InputFile file) {
    return new RepositoryList(here, false).in(file);
  }

  @Test
  void aRepositoryKeepsItsLineAmongCommentsBlankLinesAndSpaces() throws IOException {
    Path local = Files.createDirectory(here.resolve("c# app"));
    String text =
        "\uFEFF# ours\r\n\r\n  %s \t# the shop\r\n\u00a0./c# app/\r\uFEFFgit@example.com:x.git"
            .formatted(APP);

    assertThat(repos(file(text)))
        .containsExactly(
            new Listed<>(APP, "list, line 3"),
            new Listed<>(local.toString(), "list, line 4"),
            new Listed<>("git@example.com:x.git", "list, line 5"));
  }

  @Test
  void aFileThatPowerShellWroteReadsTheSame() {
    assertThat(repos(InputFile.of("list", (APP + "\r\n").getBytes(StandardCharsets.UTF_16))))
        .isEqualTo(repos(file(APP)));
  }

  @Test
  void aTildeIsTheHomeDirectory() {
    assertThat(Listed.valuesOf(repos(file("~"))))
        .containsExactly(CommandWords.path("~", here).toString())
        .doesNotContain(here.resolve("~").toString());
  }

  @Test
  void onlyAFullPathMayBeMissingHereIfTheWorkersAreElsewhere() {
    RepositoryList remote = new RepositoryList(here, true);

    assertThat(Listed.valuesOf(remote.in(file("/srv/no/app")))).containsExactly("/srv/no/app");
    assertThatThrownBy(() -> remote.in(file("example.com/app")))
        .hasMessageContainingAll("line 1", "Give a whole URL");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "# none\\n\\n|list names no repository",
        "ssh://h/a\\nmissing|list, line 2: The directory",
        "ssh://h/a ssh://h/b|list, line 1: A URL has no spaces",
        "\\nssh://h/a\\tmain|list, line 2: Give one URL or path"
      })
  void aWrongFileOfRepositoriesIsRefusedWithItsLine(String text, String refusal) {
    assertThatThrownBy(() -> repos(file(text.translateEscapes()))).hasMessageStartingWith(refusal);
  }

  @Test
  void aListEndsAtTheLimit() {
    assertThat(repos(file((APP + "\n").repeat(10_000)))).hasSize(10_000);
    assertThatThrownBy(() -> repos(file((APP + "\n").repeat(10_001))))
        .hasMessageStartingWith("list, line 10001: A batch has at most");
    assertThatThrownBy(() -> ItemList.in(file("{}\n".repeat(10_001))))
        .hasMessageStartingWith("list, line 10001: A batch has at most");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFF\r\n{'key':'a'}\r\n# later\r\n {'key':'b'} \r\n\r\n",
        "[\n{'key':\n'a'},\n{'key':'b'}\n]\n"
      })
  void itemsAreJsonLinesOrAList(String text) {
    assertThat(ItemList.in(file(text.replace('\'', '"'))))
        .containsExactly(
            new Listed<>(Json.object().put("key", "a"), "list, line 2"),
            new Listed<>(Json.object().put("key", "b"), "list, line 4"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "\\n|list has no item",
        "[]|list has no item",
        "{}\\n{'key':'b'\\n{}|list, line 2: The item is not valid JSON",
        "{}\\n{'key':'b|list, line 2: The item is not valid JSON",
        "{}\\nfix the typos|list, line 2: This is not valid JSON",
        "{},\\n{}|list, line 1: This is not valid JSON",
        "[{},\\n{}|list, line 2: This is not valid JSON",
        "{}\\n'fix'|list, line 2: An item is an object",
        "[{}]\\n[{}]|list, line 2: More follows",
        "{}\\n{'key':'a','key':'b'}|list, line 2: The item has the field 'key' twice"
      })
  void aWrongFileOfItemsIsRefusedWithItsLine(String text, String refusal) {
    assertThatThrownBy(() -> ItemList.in(file(text.translateEscapes().replace('\'', '"'))))
        .hasMessageStartingWith(refusal);
  }

  @Test
  void theGatewaysIndexesBecomeLines() {
    Places places =
        new Places(repos(file("# $1\n" + APP + "\n\n" + APP)), List.of(), List.of("a", "$b"));

    assertThat(places.in(new DroverException("c", "repos[1]: As repos[0], agents[1], items[7].")))
        .hasMessage("list, line 4: As list, line 2, --agents $b, items[7].");
    assertThat(places.in(new DroverException("c", "task: 'publish.branch' is wrong.")))
        .hasMessage("--branch is wrong.");
  }
}
