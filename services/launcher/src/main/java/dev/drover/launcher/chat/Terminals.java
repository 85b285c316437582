package dev.drover.launcher.chat;

/** Whether a person is at the other end. */
public final class Terminals {
  private Terminals() {}

  /** Whether stdin and stdout are both a terminal. */
  @SuppressWarnings(
      "SystemConsoleNull") // ./drover sets jdk.console, which keeps this true on JDK 22 to 24.
  public static boolean isInteractive() {
    return System.console() != null;
  }

  /** Whether a person is there, who has not asked for plain text. */
  public static boolean hasColour() {
    return canRedraw() && System.getenv("NO_COLOR") == null;
  }

  /** Whether a person is there, at a terminal that can erase a line. */
  public static boolean canRedraw() {
    return isInteractive() && !isDumb();
  }

  static boolean isDumb() {
    return "dumb".equals(System.getenv("TERM"));
  }
}
