package dev.drover.launcher.chat;

import dev.drover.launcher.chat.text.Style;
import dev.drover.model.Text;
import dev.drover.model.api.Abilities.Option;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code /help} and {@code /model} print. */
final class HelpText {
  private static final int PURPOSE_CHARS = 50;
  private static final int MAX_EXPLAINED = 30;
  private static final List<Map.Entry<String, String>> KEYS =
      List.of(
          Map.entry("Enter", "Send, or queue during a turn"),
          Map.entry("Alt-Enter", "A new line, as is \\ and Enter"),
          Map.entry("Tab", "Complete a /command or an @path"),
          Map.entry("!COMMAND", "Run it in the workspace"),
          Map.entry("Up, Ctrl-R", "Earlier prompts"),
          Map.entry("Esc", "Interrupt the turn"),
          Map.entry("Ctrl-D", "Leave. The session goes on"));

  private HelpText() {}

  static void printHelp(Screen screen, AgentOffer offer) {
    screen.aside(Style.BOLD, "Commands");
    table(
        screen,
        Stream.of(ChatCommand.values())
            .map(command -> Map.entry(command.usage(), command.purpose))
            .toList());
    List<Option> own =
        offer.commands().stream()
            .filter(command -> ChatCommand.named("/" + command.id()).isEmpty())
            .toList();
    if (!own.isEmpty()) {
      screen.aside(Style.BOLD, "Commands of " + offer.agent());
      if (own.size() > MAX_EXPLAINED) {
        screen.aside(
            Style.PLAIN,
            own.stream()
                .map(command -> "/" + command.id())
                .collect(Collectors.joining(" ", "  ", "")));
      } else {
        table(screen, own.stream().map(command -> row("/" + command.id(), command)).toList());
      }
    }
    screen.aside(Style.BOLD, "Keys");
    table(screen, KEYS);
  }

  /** {@code chosen} is the session's setting. */
  static void printModels(Screen screen, AgentOffer offer, @Nullable String chosen) {
    String now =
        chosen != null
            ? chosen
            : "its default"
                + offer.modelInUse().map(model -> " (last used: " + model + ")").orElse("");
    screen.aside(Style.BOLD, "The model of " + offer.agent() + " is " + now + ".");
    table(screen, offer.models().stream().map(model -> row(model.id(), model)).toList());
    screen.aside(
        Style.DIM,
        (offer.models().isEmpty() ? "It lists no models. " : "")
            + "To change it: /model NAME, or /model default");
  }

  private static Map.Entry<String, String> row(String name, Option option) {
    String label =
        option.label() == null || option.label().equals(option.id()) ? "" : option.label();
    return Map.entry(Text.oneLine(name, 200), Text.oneLine(label, PURPOSE_CHARS));
  }

  /** In two columns, or one above the other on a narrow screen. */
  private static void table(Screen screen, List<Map.Entry<String, String>> rows) {
    int names = rows.stream().mapToInt(row -> row.getKey().length()).max().orElse(0);
    int purposes = rows.stream().mapToInt(row -> row.getValue().length()).max().orElse(0);
    boolean fits = names + purposes + 4 <= screen.width();
    for (Map.Entry<String, String> row : rows) {
      String between = fits ? " ".repeat(names - row.getKey().length() + 2) : "\n      ";
      screen.aside(Style.PLAIN, ("  " + row.getKey() + between + row.getValue()).stripTrailing());
    }
  }
}
