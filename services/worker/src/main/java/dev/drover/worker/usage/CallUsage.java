package dev.drover.worker.usage;

import dev.drover.model.event.Usage;
import java.util.regex.Pattern;

/**
 * What one request to a model's host has spent. The provider's figures count where the reply has
 * them. Otherwise they are estimated, so that hanging up early makes no call free. Thread-safe, and
 * no input makes it throw.
 */
public final class CallUsage {
  private static final int BYTES_PER_TOKEN = 4;

  /** The endpoints at which a model writes. Those that count tokens are not among them. */
  private static final Pattern GENERATION =
      Pattern.compile("(?i)(/messages|/responses|/completions|(:|%3A)(stream)?generateContent)/?$");

  private final boolean isGeneration;
  private final ReplyFigures figures = new ReplyFigures();
  private final ReplyFraming body = new ReplyFraming(new JsonScanner(figures));
  private long sentBytes;
  private boolean refused;

  /** The path has no query. */
  public CallUsage(String path) {
    this.isGeneration = GENERATION.matcher(path).find();
  }

  public synchronized void onSent(int bytes) {
    sentBytes += bytes;
  }

  public synchronized void onStatus(int status) {
    refused = status >= 300;
  }

  public synchronized void onReceived(byte[] bytes) {
    if (!refused) {
      body.accept(bytes);
    }
  }

  /** Whether the provider's closing figures have been read. */
  public synchronized boolean isFinal() {
    return figures.isFinal();
  }

  /** What the call counts for if it ends now. */
  public synchronized Usage total() {
    Usage stated = figures.stated();
    boolean hasBegun = stated.tokens() > 0 || figures.textBytes() > 0;
    if (refused || (!hasBegun && (!isGeneration || figures.hasFailed()))) {
      return Usage.NONE;
    }
    boolean statesInput = stated.tokens() > stated.outputTokens();
    return new Usage(
            stated.model(),
            statesInput ? stated.inputTokens() : tokensIn(sentBytes),
            stated.cachedTokens(),
            stated.cacheWriteTokens(),
            figures.isFinal()
                ? stated.outputTokens()
                : Math.max(stated.outputTokens(), tokensIn(figures.textBytes())),
            null)
        .bounded();
  }

  /**
   * What the {@link #total} has gained on an earlier one. Tokens that were estimated as input and
   * turn out to be cached do not count again.
   */
  public Usage beyond(Usage earlier) {
    Usage now = total();
    long left = now.tokens() - earlier.tokens();
    long output = gain(now.outputTokens(), earlier.outputTokens(), left);
    long input = gain(now.inputTokens(), earlier.inputTokens(), left - output);
    long written = gain(now.cacheWriteTokens(), earlier.cacheWriteTokens(), left - output - input);
    long cached = gain(now.cachedTokens(), earlier.cachedTokens(), left - output - input - written);
    return new Usage(now.model(), input, cached, written, output, null);
  }

  private static long gain(long now, long earlier, long most) {
    return Math.max(0, Math.min(now - earlier, most));
  }

  private static long tokensIn(long bytes) {
    return (bytes + BYTES_PER_TOKEN - 1) / BYTES_PER_TOKEN;
  }
}
