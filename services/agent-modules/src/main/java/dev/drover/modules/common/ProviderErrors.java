package dev.drover.modules.common;

import static java.util.regex.Pattern.CASE_INSENSITIVE;

import dev.drover.model.event.Failure;
import dev.drover.model.event.Failure.Kind;
import java.time.Instant;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells what a model's provider failed with, for protocols that have no name for it. Give it only
 * the text of an error, never an agent's answer. Some kinds are retried, so what is unclear gets
 * none.
 */
public final class ProviderErrors {
  /** An error names its cause early, and matching happens on an agent's loop. */
  private static final int MAX_CHARS = 4000;

  /** A bare number may be a count or a port, so a status needs its place or its label. */
  private static final List<Pattern> STATUSES =
      Stream.of(
              "^(?:[\\w ]{0,30}error: ){0,3}([45]\\d\\d)(?::? |$)(?!(?:tokens|files|lines|bytes|ms)\\b)",
              "\\b(?:http(?:/[\\d.]+)?|status(?:[ _]?code)?|api error|error code|request rejected|bad request)"
                  + "[\\\\\"':=( ]{1,6}([45]\\d\\d)(?!\\w|\\.\\d)",
              "\"code\\\\?\": ?([45]\\d\\d)\\b",
              "\\b([45]\\d\\d) (?:bad request|unauthorized|payment required|forbidden|too many requests"
                  + "|internal server error|bad gateway|service unavailable|gateway time-?out)")
          .map(regex -> Pattern.compile(regex, CASE_INSENSITIVE))
          .toList();

  private record Wording(Kind kind, Pattern pattern) {
    Wording(Kind kind, String... phrases) {
      this(kind, Pattern.compile("\\b(?:" + String.join("|", phrases) + ")", CASE_INSENSITIVE));
    }
  }

  /** The first that fits decides. Providers send several of these with one status. */
  private static final List<Wording> WORDINGS =
      List.of(
          new Wording(
              Kind.CONTEXT_FULL,
              "context_length_exceeded",
              "(?:prompt|input) is too long",
              "maximum context length",
              "context (?:length|window|limit) (?:was |is )?exceeded",
              "exceeds? (?:the |your )?(?:model's )?context (?:window|length|limit)",
              "input token count.{0,30} exceeds",
              "ran out of room in the model's context"),
          // OpenAI's 429 for one request above the limit per minute, which no wait cures.
          new Wording(Kind.BAD_REQUEST, "request too large for \\S+ .{0,80}per min"),
          new Wording(
              Kind.BILLING,
              "insufficient[_ ](?:quota|credits?|balance|funds)",
              "billing_(?:error|hard_limit|not_active)",
              "credit balance is too low",
              "credits? (?:are |is )?(?:exhausted|depleted)",
              "(?:out of|add more|requires more) credits",
              "payment required",
              // Google begins with the same words for a rate limit, and goes on otherwise.
              "exceeded your current quota(?!.*(?:rate-limits|metric|resource_exhausted|retry in))"),
          new Wording(
              Kind.QUOTA,
              "usage_limit_(?:reached|exceeded)",
              "(?:hit|reached|exceeded) your (?:[\\w-]+ ){0,2}(?:usage |session |weekly )limit",
              "hit your limit",
              "(?:usage|session|daily|weekly|monthly|\\d+-hour) limit (?:has been )?(?:reached|exceeded)",
              "exhausted your (?:daily quota|capacity)",
              "(?:daily|weekly|monthly|free tier|free allocated) quota (?:has been )?(?:exceeded|exhausted|reached)",
              "quota will reset",
              "\\w{0,60}PerDayPer",
              "(?:requests|tokens) per day"),
          new Wording(
              Kind.RATE_LIMITED,
              "rate_limit_(?:error|exceeded)",
              "RateLimitError",
              "rate[ -]limit (?:was |has been )?(?:exceeded|reached|hit)",
              "rate[ -]limited",
              "(?:exceed|exceeded|hit|reached) (?:[\\w'-]+ ){0,3}rate limit",
              "too many requests",
              "resource_exhausted",
              "resource has been exhausted"),
          new Wording(
              Kind.AUTH,
              "authentication[_ ]?(?:error|failed|required)",
              "failed to authenticate",
              "(?:invalid|incorrect|missing)[_ ](?:x-)?api[_ -]key",
              "api[_ ]key[_ ](?:is )?(?:not valid|invalid|expired)",
              "unauthenticated",
              "not logged in",
              "(?:oauth|access|refresh) token (?:has |was )?(?:expired|been revoked|revoked)"),
          new Wording(
              Kind.OVERLOADED,
              "overloaded",
              "server_error",
              "internal ?server ?error",
              "server had an error",
              "service ?unavailable",
              "bad gateway",
              "experiencing high (?:demand|load)",
              "model is at capacity"),
          new Wording(
              Kind.NETWORK,
              "E(?:CONNREFUSED|CONNRESET|TIMEDOUT|NETUNREACH|HOSTUNREACH|AI_AGAIN|NOTFOUND)\\b",
              "(?:api)?connection ?(?:error|refused|reset|timed out)",
              "(?:unable to|cannot|could not) connect to (?:the )?(?:api|provider|local model provider)",
              "network error",
              "fetch failed",
              "socket hang up",
              "error sending request",
              "stream disconnected before completion"));

  private ProviderErrors() {}

  /** What an HTTP status says by itself. */
  public static @Nullable Kind kindOf(int status) {
    return switch (status) {
      case 400, 404, 422 -> Kind.BAD_REQUEST;
      case 401, 403 -> Kind.AUTH;
      case 402 -> Kind.BILLING;
      case 408 -> Kind.NETWORK;
      case 413 -> Kind.CONTEXT_FULL;
      case 429 -> Kind.RATE_LIMITED;
      // The server says that it will never do this.
      case 501, 505 -> null;
      default -> status >= 500 && status < 600 ? Kind.OVERLOADED : null;
    };
  }

  /**
   * Adds the kind and the time of the reset, as far as they are known. What the failure already has
   * of either is kept.
   *
   * @param status the HTTP status, or 0 if the protocol does not give it
   */
  public static Failure classify(Failure failure, int status, Instant now) {
    String text = failure.message().substring(0, Math.min(failure.message().length(), MAX_CHARS));
    text = text.strip().replaceAll("\\s+", " ");
    Failure known =
        failure.kind() != null
            ? failure
            : failure.withKind(
                kindOf(status >= 400 ? status : statusIn(text), text), failure.retryAt());
    return known.isTemporary() && known.retryAt() == null
        ? known.withKind(known.kind(), ResetPhrases.find(text, now).orElse(null))
        : known;
  }

  private static @Nullable Kind kindOf(int status, String text) {
    Kind general = kindOf(status);
    for (Wording wording : WORDINGS) {
      if ((status == 0 || refines(wording.kind(), status))
          && wording.pattern().matcher(text).find()) {
        return wording.kind();
      }
    }
    return general;
  }

  /** A refused request may quote anything, so its words do not make it worth a retry. */
  private static boolean refines(Kind worded, int status) {
    return switch (worded) {
      case CONTEXT_FULL, BILLING, BAD_REQUEST -> status != 401;
      case AUTH -> status == 400;
      case QUOTA -> status == 429 || status == 402 || status == 403 || status >= 500;
      case RATE_LIMITED -> status == 429 || status >= 500;
      case OVERLOADED -> status == 429;
      // Some CLIs report an error that has no status as a 500.
      case NETWORK -> status == 500;
    };
  }

  private static int statusIn(String text) {
    return STATUSES.stream()
        .map(pattern -> pattern.matcher(text))
        .filter(Matcher::find)
        .mapToInt(found -> Integer.parseInt(found.group(1)))
        .findFirst()
        .orElse(0);
  }
}
