package dev.drover.launcher.reference;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.launcher.CommandModel;
import dev.drover.model.json.Json;
import dev.drover.platform.config.ConfigKey;
import dev.drover.platform.config.ConfigKeys;
import java.io.IOException;
import java.lang.reflect.AnnotatedElement;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/**
 * The generated pages of docs/reference are what the declarations give. {@code .ci/generate} runs
 * this test with {@code -Ddrover.generate=true}, which writes them first.
 */
class ReferencePagesTest {
  private static final Path PAGES = Path.of("../../docs/reference");

  /** Not the class path's copies, which were made before {@code ContractsTest} wrote these. */
  private static final Path CONTRACTS =
      Path.of("../gateway/src/main/resources/dev/drover/gateway/face/http");

  private static final CommandLine DROVER = CommandModel.drover();

  @Test
  void theRoutesAndEventsAreCurrent() throws IOException {
    JsonNode openapi = contract("openapi.json");
    RoutesPage routes = new RoutesPage(openapi, contract("ws.schema.json"));

    assertCurrent("routes.md", routes.text());
    assertCurrent("events.md", EventsPage.text(openapi, routes.objects()));
  }

  @Test
  void theCommandsAreCurrent() throws IOException {
    assertCurrent("commands.md", CommandsPage.text(DROVER, CommandModel.groups()));
  }

  @Test
  void theSettingsAreCurrent() throws IOException {
    assertCurrent("settings.md", SettingsPage.text(DROVER));
  }

  @Test
  void aFlagsHelpIsRightAboutItsKeyItsVariableAndItsDefault() {
    Map<String, OptionSpec> flags = SettingsPage.flagsByKey(DROVER);

    assertThat(flags).containsKey("gateway.port");
    assertThat(ConfigKeys.ALL).map(ConfigKey::path).containsAll(flags.keySet());
    for (ConfigKey key : ConfigKeys.ALL) {
      OptionSpec flag = flags.get(key.path());
      if (flag != null) {
        Option declared = ((AnnotatedElement) flag.userObject()).getAnnotation(Option.class);
        String variable = declared.defaultValue().replaceAll("\\$\\{env:|}", "");
        String byDefault = key.byDefault() == null ? "" : "; default: " + key.byDefault() + ")";
        assertThat(declared.description()[0])
            .contains("(" + variable + ", " + key.path() + byDefault);
      }
    }
  }

  private static JsonNode contract(String name) throws IOException {
    return Json.parseObject(Files.readAllBytes(CONTRACTS.resolve(name)));
  }

  private static void assertCurrent(String name, String text) throws IOException {
    Path file = PAGES.resolve(name);
    if (Boolean.getBoolean("drover.generate")) {
      Files.writeString(file, text);
    }
    assertThat(file)
        .usingCharset(UTF_8)
        .as("%s is stale. Run .ci/generate, and commit what it writes", name)
        .hasContent(text);
  }
}
