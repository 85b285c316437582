package dev.drover.launcher.reference;

import static dev.drover.launcher.reference.Markdown.code;
import static dev.drover.launcher.reference.Markdown.prose;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.drover.platform.config.ConfigKey;
import dev.drover.platform.config.ConfigKeys;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** Makes settings.md from {@link ConfigKeys}, and from the flags that override keys. */
final class SettingsPage {
  private static final String INTRODUCTION =
      """
      Every key of `drover.yaml`. [Configuration](configuration.md) explains where the file is found, how values are
      written, and the environment variables that have no key. A flag overrides its variable, and a variable overrides the
      file.

      A dot stands for nesting, so `gateway.port` is `port` under `gateway`. `NAME` stands for a name that you choose. A key
      that is called required is required only if its section is present.
      """;

  /** How a flag's help names its variable and its key, as in "(DROVER_PORT, gateway.port". */
  private static final Pattern OVERRIDE = Pattern.compile("\\((DROVER_\\w+), (\\w+\\.\\w+)");

  private SettingsPage() {}

  static String text(CommandLine drover) {
    Markdown page = new Markdown("Settings", "ConfigKeys.java and the flags' help", INTRODUCTION);
    Map<String, OptionSpec> flags = flagsByKey(drover);
    ConfigKeys.ALL.stream()
        .collect(
            groupingBy(key -> key.path().replaceFirst("\\..*", ""), LinkedHashMap::new, toList()))
        .forEach(
            (top, keys) -> {
              page.section(code(top));
              page.text(keys.size() > 1 ? prose(keys.get(0).description()) : "");
              page.table(
                  List.of("Key", "Type", "Default", "Description"),
                  keys.stream().skip(keys.size() > 1 ? 1 : 0).map(key -> row(key, flags)).toList());
            });
    return page.toString();
  }

  /** The flags that override a key, by that key's path. */
  static Map<String, OptionSpec> flagsByKey(CommandLine drover) {
    Map<String, OptionSpec> flags = new TreeMap<>();
    CommandsPage.withSubcommands(drover)
        .flatMap(command -> command.options().stream())
        .forEach(
            flag -> overrideIn(flag).results().forEach(found -> flags.put(found.group(2), flag)));
    return flags;
  }

  private static List<String> row(ConfigKey key, Map<String, OptionSpec> flags) {
    String description = prose(key.description());
    OptionSpec flag = flags.get(key.path());
    if (flag != null) {
      String variable = overrideIn(flag).results().findFirst().orElseThrow().group(1);
      description +=
          " Overridden by %s and %s.".formatted(code(flag.longestName()), code(variable));
    }
    return List.of(
        code(key.path().replace("*", "NAME")),
        key.type() == ConfigKey.Type.SECTIONS
            ? "list of sections"
            : key.type().name().toLowerCase(Locale.ROOT),
        key.byDefault() == null ? "" : code(key.byDefault()),
        description);
  }

  private static Matcher overrideIn(OptionSpec flag) {
    return OVERRIDE.matcher(String.join(" ", flag.description()));
  }
}
