package dev.drover.gateway.forge;

import io.vertx.core.Future;
import java.util.Optional;

/** How requests to a forge are signed in. */
public interface ForgeLogin {
  /** Names the login in caches and for rate limits. It is no secret, and outlasts a token. */
  String id();

  /** Is asked before each request, so it should keep a token that it has had to fetch. */
  Future<String> token();

  /** A GitHub App's {@code slug[bot]}, since an installation's token cannot ask who it is. */
  Future<Optional<String>> botLogin();

  /** A person's or a project's token. */
  static ForgeLogin ofToken(String id, String token) {
    return new ForgeLogin() {
      @Override
      public String id() {
        return id;
      }

      @Override
      public Future<String> token() {
        return Future.succeededFuture(token);
      }

      @Override
      public Future<Optional<String>> botLogin() {
        return Future.succeededFuture(Optional.empty());
      }
    };
  }
}
