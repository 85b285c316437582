package dev.drover.client;

import dev.drover.model.api.NewToken;
import dev.drover.model.api.TokenView;
import java.util.List;

/** Keeps named tokens. */
public final class TokensClient {
  private static final String PATH = "/v1/tokens";

  private record Tokens(List<TokenView> tokens) {}

  private final Transport transport;

  TokensClient(Transport transport) {
    this.transport = transport;
  }

  /** The caller's, or for an admin everyone's. */
  public List<TokenView> list() {
    return transport.get(PATH, Tokens.class).tokens();
  }

  /** Only this answer has its secret. */
  public TokenView create(NewToken token) {
    return transport.post(PATH, token, TokenView.class);
  }

  public void revoke(String id) {
    transport.delete(PATH + "/" + Transport.encode(id));
  }
}
