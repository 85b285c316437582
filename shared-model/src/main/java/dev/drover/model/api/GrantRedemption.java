package dev.drover.model.api;

/**
 * Trades what a browser has granted for a command line's token.
 *
 * @param verifier the secret whose SHA-256 was the grant's challenge, as in RFC 7636
 */
public record GrantRedemption(String code, String verifier) {
  /** Leaves out the secrets. */
  @Override
  public String toString() {
    return "a grant's code";
  }
}
