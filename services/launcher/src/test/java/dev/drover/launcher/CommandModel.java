package dev.drover.launcher;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;

/** Opens the whole command line to tests in other packages. */
public final class CommandModel {
  private CommandModel() {}

  public static CommandLine drover() {
    return Main.drover();
  }

  /** The names of the commands under each heading of {@code drover --help}, in order. */
  public static Map<String, List<String>> groups() {
    Map<String, List<String>> groups = new LinkedHashMap<>();
    CommandGroups.ALL.forEach(group -> groups.put(group.heading(), group.commands()));
    return groups;
  }
}
