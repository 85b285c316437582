package dev.drover.launcher.login;

import dev.drover.platform.config.CommandWords;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The user's web browser. */
final class Browser {
  private Browser() {}

  /**
   * Does not wait for it. The caller has printed the page's address, in case there is no browser.
   */
  static void open(URI page) {
    List<String> command = new ArrayList<>(command());
    if (command.isEmpty()) {
      return;
    }
    command.add(page.toString());
    try {
      new ProcessBuilder(command)
          .redirectOutput(ProcessBuilder.Redirect.DISCARD)
          .redirectError(ProcessBuilder.Redirect.DISCARD)
          .start()
          .getOutputStream()
          .close();
    } catch (IOException e) {
      System.err.println("Cannot start " + command.get(0) + ", so open the link yourself.");
    }
  }

  private static List<String> command() {
    String chosen = System.getenv().getOrDefault("BROWSER", "");
    String system = System.getProperty("os.name");
    if (!chosen.isBlank()) {
      return CommandWords.split(chosen);
    }
    if (system.startsWith("Mac")) {
      return List.of("open");
    }
    if (system.startsWith("Windows")) {
      return List.of("rundll32", "url.dll,FileProtocolHandler");
    }
    // With no desktop, xdg-open would start a text browser, which cannot run the dashboard.
    boolean hasDesktop =
        Stream.of("DISPLAY", "WAYLAND_DISPLAY")
            .anyMatch(name -> !System.getenv().getOrDefault(name, "").isEmpty());
    return hasDesktop ? List.of("xdg-open") : List.of();
  }
}
