package dev.drover.launcher.chat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.Text;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionRequested.Choice;
import dev.drover.model.event.ToolCall;
import dev.drover.model.json.Json;
import java.net.IDN;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a person has to see of a request, to judge it. */
public final class ApprovalText {
  private static final int SHOWN_CHARS = 4000;

  private static final Pattern AUTHORITY =
      Pattern.compile("(?i)https?://(?:[^/\\\\?#]*@)?([^/\\\\?#]+)");

  private ApprovalText() {}

  public static Optional<String> commandOf(InteractionRequested asked) {
    return Optional.ofNullable(asked.tool()).map(ToolCall::command);
  }

  /**
   * What the title leaves out of the input, such as a file's new text. A command is its title, and
   * a diff says it better.
   */
  public static Optional<String> detailsOf(InteractionRequested asked) {
    if (asked.input() == null
        || isSaidByItsTitle(asked)
        || commandOf(asked).isPresent()
        || hasDiffs(asked)) {
      return Optional.empty();
    }
    String fields =
        asked
            .input()
            .propertyStream()
            .map(field -> Map.entry(field.getKey(), textOf(field.getValue())))
            .filter(field -> !isTheSubject(field.getValue(), asked))
            .map(field -> field.getKey() + ": " + field.getValue().replace("\n", "\n  "))
            .collect(Collectors.joining("\n"));
    return fields.isEmpty() ? Optional.empty() : Optional.of(bounded(fields));
  }

  /** The agent's warning, and the page to open. */
  public static List<String> cautionsOf(InteractionRequested asked) {
    return Stream.concat(
            Stream.ofNullable(asked.warning()).map(text -> "Warning: " + bounded(text)),
            Stream.ofNullable(asked.url()).map(ApprovalText::page))
        .toList();
  }

  /** An option in full: the one that lasts for the session says what it covers. */
  public static String describe(Choice option, InteractionRequested asked) {
    String detail =
        option.id().equals(InteractionRequested.ALLOW_SESSION) && asked.grant() != null
            ? asked.grant()
            : option.description();
    return option.label() + (detail == null ? "" : ": " + bounded(detail));
  }

  /**
   * Whether no tool is behind it and its title is all that it grants, as with a connection to a
   * host.
   */
  static boolean isSaidByItsTitle(InteractionRequested asked) {
    return asked.tool() == null && asked.title().equals(asked.grant());
  }

  static String diffOf(FileChanged file) {
    return file.path()
        + " would be "
        + file.change()
        + (file.diff() == null ? "." : ":\n" + bounded(file.diff().stripTrailing()));
  }

  /** The host comes first, and in ASCII, as an address can be made to look like another's. */
  private static String page(String url) {
    Matcher authority = AUTHORITY.matcher(url);
    try {
      return authority.lookingAt()
          ? "Open this page on " + IDN.toASCII(authority.group(1)) + ": " + bounded(url)
          : "It names a page that is no web address.";
    } catch (IllegalArgumentException e) {
      return "It names a page whose host is not valid.";
    }
  }

  private static boolean hasDiffs(InteractionRequested asked) {
    return !asked.changes().isEmpty()
        && asked.changes().stream().allMatch(file -> file.diff() != null);
  }

  /** Says how much it leaves out. */
  static String bounded(String text) {
    int hidden = text.length() - SHOWN_CHARS;
    return Text.abbreviate(text, SHOWN_CHARS)
        + (hidden > 0 ? " (and " + hidden + " more characters)" : "");
  }

  private static boolean isTheSubject(String value, InteractionRequested asked) {
    return asked.title().endsWith(" " + value);
  }

  private static String textOf(JsonNode value) {
    return value.isTextual() ? value.asText().stripTrailing() : Json.text(value);
  }
}
