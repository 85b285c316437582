package dev.drover.launcher;

import static java.util.Objects.requireNonNull;

import java.util.List;
import picocli.CommandLine.Help;
import picocli.CommandLine.IHelpSectionRenderer;

/** Lists the commands in {@code drover --help}, by job. */
final class CommandGroups implements IHelpSectionRenderer {
  private static final int NAME_COLUMN = 19;

  /** Commands under one heading, in the order in which people meet them. */
  record Group(String heading, List<String> commands) {
    Group(String heading, String commands) {
      this(heading, List.of(commands.split(" ")));
    }
  }

  /** {@code HelpTest} fails unless every command is in one of these. */
  static final List<Group> ALL =
      List.of(
          new Group("Work with an agent", "run import attach send answer wait dispatch task"),
          new Group("Work with many at once", "batch race batches"),
          new Group("Work on a schedule or a trigger", "automations"),
          new Group(
              "Steer a session",
              "interrupt queue set park resume handoff restart rewind fork share stop delete"),
          new Group("Work in its sandbox", "exec shell forward"),
          new Group(
              "Review and publish its work",
              "diff files put rebase pull publish pull-requests requests"),
          new Group("See what happened", "sessions turns logs search export download usage trace"),
          new Group(
              "Set up agents and projects",
              "doctor agents projects secrets git-credentials policies"),
          new Group("Sign in, and manage people", "login logout servers profile users teams audit"),
          new Group("Connect people and tools", "pair tokens webhooks acp mcp connect"),
          new Group("Run Drover", "up down serve status kafka-config"),
          new Group("Run a cluster", "workers gateway worker discovery broker topics acls keyset"),
          new Group("Get help", "help completion"));

  @Override
  public String render(Help help) {
    StringBuilder text = new StringBuilder();
    for (Group group : ALL) {
      Help.TextTable table =
          Help.TextTable.forColumns(
              help.colorScheme(),
              new Help.Column(NAME_COLUMN, 2, Help.Column.Overflow.SPAN),
              new Help.Column(
                  help.commandSpec().usageMessage().width() - NAME_COLUMN,
                  0,
                  Help.Column.Overflow.WRAP));
      table.indentWrappedLines = 0;
      for (String name : group.commands()) {
        Help command = requireNonNull(help.subcommands().get(name), name);
        table.addRowValues(name, command.commandSpec().usageMessage().description()[0]);
      }
      text.append(help.createHeading("%n%s:%n", group.heading())).append(table);
    }
    return text.append(help.createHeading("%nSee a command's flags with: drover COMMAND --help%n"))
        .toString();
  }
}
