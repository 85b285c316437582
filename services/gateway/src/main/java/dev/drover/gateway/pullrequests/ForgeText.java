package dev.drover.gateway.pullrequests;

import dev.drover.model.Text;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Makes text harmless for a forge, which acts on what it is given to show. A space of no width
 * breaks each construct, so the text reads as it did.
 */
final class ForgeText {
  private static final String BREAK = "\u200b";

  /** Each match ends where the break goes. */
  private static final Pattern ACTIVE =
      Pattern.compile(
          String.join(
              "|",
              // A mention.
              "@(?!\\s)",
              // A reference, without which no keyword closes anything.
              "[#!](?=[*_~`\\[\\\\]{0,8}\\d)",
              "\\b(?i:GH|GL)-(?=\\d)",
              "/(?:issues|pulls?|work_items|merge_requests)/(?=\\S)",
              "\\[(?=(?:issue|work_item):)",
              // GitLab also closes an outside tracker's tickets.
              "\\b(?i:clos|fix|resolv|implement)[a-z]{0,3}(?=:?\\s{1,8}(?i:issues?\\s{1,8})?[A-Z][A-Z0-9_]{1,30}-\\d)",
              // An image, which a reader's browser would fetch.
              "!(?=\\[)",
              // HTML, which could hide text or pass for Drover's marks, and its entities.
              "<(?=[A-Za-z!/?])",
              "&(?=#|[A-Za-z]{1,30};)"));

  /** GitLab runs a line such as {@code /merge} as a command of the credential's. */
  private static final Pattern COMMAND_OR_MARK =
      Pattern.compile("(?m)^[ \\t]*(?=/[A-Za-z])|<(?=!-- /?drover)");

  private ForgeText() {}

  /** As a quotation, so that a code block which it leaves open ends with it. */
  static String quoted(String text, int maxChars) {
    return inert(Text.printable(Text.abbreviate(text.strip(), maxChars)))
        .lines()
        .map(line -> ("> " + line).stripTrailing())
        .collect(Collectors.joining("\n"));
  }

  /** It mentions nobody, closes nothing, loads nothing and commands nothing. */
  static String inert(String text) {
    return withoutCommands(ACTIVE.matcher(text).replaceAll("$0" + BREAK));
  }

  /** For a person's own words, whose mentions and references are meant. */
  static String withoutCommands(String text) {
    return COMMAND_OR_MARK.matcher(text).replaceAll("$0" + BREAK);
  }
}
