package dev.drover.modules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.agent.AgentModule;
import dev.drover.agent.Catalog;
import dev.drover.agent.Feature;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BuiltInsTest {
  /** The table's columns, after the agent and its protocol. */
  private static final List<Feature> COLUMNS =
      List.of(
          Feature.APPROVALS,
          Feature.RESUME,
          Feature.STEER,
          Feature.IMAGES,
          Feature.MODELS,
          Feature.MODES,
          Feature.REASONING,
          Feature.MCP,
          Feature.USAGE,
          Feature.METERING);

  @Test
  void theTableInTheDocsIsTheCatalog() throws IOException {
    Stream<String> rows =
        new Catalog(BuiltIns.agents())
            .modules().stream()
                .map(AgentModule::descriptor)
                .map(
                    agent ->
                        "| `%s` | %s | %s | %s |"
                            .formatted(
                                agent.id(),
                                agent.protocol(),
                                COLUMNS.stream()
                                    .map(feature -> agent.has(feature) ? "✓" : "–")
                                    .collect(Collectors.joining(" | ")),
                                agent.verified().orElseThrow()));
    String header =
        "| Agent | Protocol | "
            + COLUMNS.stream().map(Feature::toString).collect(Collectors.joining(" | "))
            + " | Verified |";

    assertThat(
            Files.readAllLines(Path.of("../../docs/reference/agents.md")).stream()
                .dropWhile(line -> !line.equals(header))
                .skip(2)
                .takeWhile(line -> !line.isEmpty()))
        .containsExactlyElementsOf(rows.toList());
  }

  @Test
  void theDocsSayWhereInstructionsAndSkillsGo() throws IOException {
    String docs = Files.readString(Path.of("../../docs/reference/agents.md"));
    assertThat(BuiltIns.agents())
        .map(AgentModule::descriptor)
        .filteredOn(agent -> agent.profile().skills() != null)
        .allSatisfy(
            agent ->
                assertThat(docs)
                    .contains(
                        "| `%s` | %s | `%s` |"
                            .formatted(
                                agent.id(),
                                agent.profile().instructions() == null
                                    ? "–"
                                    : "`" + agent.profile().instructions() + "`",
                                agent.profile().skills())));
  }

  @Test
  void anAgentVerifiedOnItsRealCliIsPinnedToThatVersionInTheTests() throws IOException {
    String pins = Files.readString(Path.of("../../.ci/package.json"));
    assertThat(
            BuiltIns.agents().stream()
                .map(AgentModule::descriptor)
                .filter(agent -> agent.verified().orElseThrow().startsWith("real CLI ")))
        .isNotEmpty()
        .allSatisfy(
            agent ->
                assertThat(pins)
                    .contains(
                        "\"%s\": \"%s\""
                            .formatted(
                                agent.distribution().orElseThrow().name(),
                                agent.verified().orElseThrow().replace("real CLI ", ""))));
  }
}
