package dev.drover.launcher.chat;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The commands of the chat itself, in the order in which {@code /help} lists them. */
enum ChatCommand {
  DIFF("[PATH]", "What the session has changed"),
  MODEL("[NAME]", "List the models, or change to one"),
  TO("AGENT[:MODEL] PROMPT", "Give one turn to another agent"),
  STEER("PROMPT", "Join the running turn"),
  CANCEL("", "Cancel the last queued prompt"),
  REWIND("[TURN|undo] [WHAT]", "Go back to the end of a turn"),
  RESUME("[NOTE]", "End a park, or a wait for a limit"),
  HELP("", "This list"),
  EXIT("", "Leave. The session goes on");

  final String arguments;
  final String purpose;

  ChatCommand(String arguments, String purpose) {
    this.arguments = arguments;
    this.purpose = purpose;
  }

  static Optional<ChatCommand> named(String word) {
    return Stream.of(values()).filter(command -> command.word().equals(word)).findFirst();
  }

  String word() {
    return "/" + name().toLowerCase(Locale.ROOT);
  }

  /** Whether the chat answers it itself. The others come back as events. */
  boolean prints() {
    return this == DIFF || this == MODEL || this == HELP || this == REWIND;
  }

  String usage() {
    return (word() + " " + arguments).strip();
  }
}
