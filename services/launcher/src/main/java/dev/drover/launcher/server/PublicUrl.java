package dev.drover.launcher.server;

import dev.drover.launcher.program.UsageException;
import java.net.URI;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The address that sign-in links are made for. */
public final class PublicUrl {
  @Option(
      names = "--public-url",
      paramLabel = "URL",
      defaultValue = "${env:DROVER_PUBLIC_URL}",
      description =
          "Where other devices reach the gateway, for sign-in links (DROVER_PUBLIC_URL, gateway.publicUrl).")
  private @Nullable String text;

  public Optional<URI> given() {
    if (text == null || text.isEmpty()) {
      return Optional.empty();
    }
    if (!text.matches("https?://([\\w.-]+|\\[[\\p{XDigit}:]+])(:\\d{1,5})?/?")) {
      throw new UsageException(
          "--public-url must look like https://HOST or https://HOST:PORT, with no path.");
    }
    return Optional.of(URI.create(text));
  }
}
