package dev.drover.gateway.forge;

/**
 * A repository on a forge.
 *
 * @param server the forge's address in a browser, with no slash at its end
 * @param path such as {@code acme/shop}, with no {@code .git}
 */
public record Repository(String server, String path) {
  public String url() {
    return server + "/" + path;
  }
}
