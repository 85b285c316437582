package dev.drover.gateway.pullrequests;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.forge.ForgeText;
import dev.drover.gateway.forge.OwnText;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.event.Check;
import dev.drover.model.usage.Totals;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Writes the description of a pull request, and keeps what people have done to it. Drover's two
 * parts stand between comments that no page shows: the summary, and the status.
 */
final class PullRequestBody {
  private static final int SUMMARY_CHARS = 6000;
  private static final int LATEST_CHARS = 2000;
  private static final Pattern SUMMARY = partNamed("summary");
  private static final Pattern STATUS = partNamed("status");

  private PullRequestBody() {}

  /** {@code ownWords} take the place of the agent's summary. */
  static String first(
      SessionReport report, TrackedPullRequest.Wording wording, @Nullable String ownWords) {
    String summary = ownWords != null ? ForgeText.withoutCommands(ownWords) : summaryOf(report);
    return OwnText.marked(
        part("summary", summary) + "\n\n" + part("status", status(report, wording, summary)),
        keyOf(report.session()));
  }

  /**
   * Renews the status, unless a person has edited or removed it. Only {@code newWords} replace the
   * summary. It gives the very same text if nothing is new.
   */
  static String updated(
      String body,
      SessionReport report,
      TrackedPullRequest.Wording wording,
      @Nullable String newWords) {
    // A browser saves a description with CRLF.
    String before = body.replace("\r\n", "\n");
    String text = before;
    if (newWords != null) {
      String summary = part("summary", ForgeText.withoutCommands(newWords));
      Matcher old = SUMMARY.matcher(text);
      text =
          old.find()
              ? old.replaceFirst(Matcher.quoteReplacement(summary))
              : summary + "\n\n" + text;
    }
    Matcher summary = SUMMARY.matcher(text);
    String status = part("status", status(report, wording, summary.find() ? summary.group(2) : ""));
    Matcher old = STATUS.matcher(text);
    if (old.find() && old.group(1).equals(digestOf(old.group(2)))) {
      text = old.replaceFirst(Matcher.quoteReplacement(status));
    }
    // The mark goes last, where it shows that the edit is Drover's own.
    return text.equals(before)
        ? body
        : OwnText.marked(text.replace(markOf(report.session()), ""), keyOf(report.session()));
  }

  /** Anyone can type a mark, so the author must be checked too. */
  static boolean isMarkedAsOf(SessionId session, String body) {
    return body.contains(markOf(session));
  }

  private static String summaryOf(SessionReport report) {
    return report.answer() == null
        ? "The agent gave no summary."
        : ForgeText.quoted(report.answer(), SUMMARY_CHARS);
  }

  private static String status(
      SessionReport report, TrackedPullRequest.Wording wording, String summary) {
    List<String> paragraphs = new ArrayList<>();
    if (wording.bodyDigest() == null
        && report.answer() != null
        && !summary.contains(summaryOf(report))) {
      paragraphs.add("**Latest change**\n\n" + ForgeText.quoted(report.answer(), LATEST_CHARS));
    }
    if (wording.closes() != null) {
      paragraphs.add("Closes #" + wording.closes());
    }
    paragraphs.add(
        String.join(
            "\n",
            "- **Check:** " + verdictOf(report.check()),
            "- **Cost:** " + costOf(report.usage()),
            "- **Session:** %s, by `%s` through Drover"
                .formatted(
                    report.url() == null
                        ? "`" + report.session() + "`"
                        : "[%s](%s)".formatted(report.session(), report.url()),
                    report.agent())));
    return String.join("\n\n", paragraphs);
  }

  private static String verdictOf(@Nullable Check check) {
    if (check == null) {
      return "none was run";
    }
    return check.passed()
        ? "passed"
        : ("failed. " + ForgeText.inert(Text.oneLine(requireNonNullElse(check.reason(), ""), 300)))
            .strip();
  }

  private static String costOf(Totals usage) {
    long tokens = usage.asUsage(null).tokens();
    if (usage.costUsd() == null) {
      return tokens == 0
          ? "not counted"
          : String.format(Locale.ROOT, "%,d tokens, with no known price", tokens);
    }
    return String.format(
        Locale.ROOT,
        "%s$%.4f, for %,d tokens",
        usage.unpricedTokens() > 0 ? "at least " : "",
        usage.costUsd(),
        tokens);
  }

  private static String part(String name, String text) {
    return "<!-- drover-%s %s -->\n\n%s\n\n<!-- /drover-%s -->"
        .formatted(name, digestOf(text), text.strip(), name);
  }

  /** Its groups are the digest of what Drover wrote, and what stands there now. */
  private static Pattern partNamed(String name) {
    return Pattern.compile(
        "<!-- drover-" + name + " (\\w+) -->(.*?)<!-- /drover-" + name + " -->", Pattern.DOTALL);
  }

  private static String digestOf(String text) {
    return Ids.digest(text.replaceAll("\\s+", "")).substring(0, 8);
  }

  private static String markOf(SessionId session) {
    return OwnText.marked("", keyOf(session)).strip();
  }

  private static String keyOf(SessionId session) {
    return "session/" + session;
  }
}
