package dev.drover.launcher.setup;

import dev.drover.launcher.chat.Terminals;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.api.GitHubApp;
import dev.drover.platform.config.TextFile;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.forge.AppKey;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that make a git credential a GitHub App's. */
final class GitHubAppOptions {
  private static final int MAX_KEY_BYTES = 32 * 1024;

  @Option(
      names = "--app",
      paramLabel = "ID",
      description = "Sign in as the GitHub App with this App ID or client ID.")
  private @Nullable String id;

  @Option(
      names = "--installation",
      paramLabel = "NUMBER",
      description = "The App's installation. By default, GitHub is asked for each repository's.")
  private @Nullable Long installation;

  @Option(
      names = "--key",
      paramLabel = "FILE",
      description = "The App's private key, as a .pem file. By default it is read from stdin.")
  private @Nullable String keyFile;

  @Nullable GitHubApp app() {
    if (id == null && (installation != null || keyFile != null)) {
      throw new UsageException("--key and --installation are for a GitHub App. Add --app ID.");
    }
    return id == null ? null : new GitHubApp(id, installation);
  }

  String readKey() {
    if (keyFile == null || keyFile.equals("-")) {
      if (Terminals.isInteractive()) {
        throw new UsageException("Give the App's private key with --key FILE, or on stdin.");
      }
      try {
        return decode("The input", System.in);
      } catch (IOException e) {
        throw new UsageException("Cannot read the key from stdin: " + Disk.reason(e) + ".");
      }
    }
    // An error about the file would quote its name.
    if (AppKey.looksLikeOne(keyFile)) {
      throw new UsageException("--key takes the name of the .pem file, and not the key itself.");
    }
    try (InputStream file = Files.newInputStream(Path.of(keyFile))) {
      return decode(keyFile, file);
    } catch (IOException e) {
      throw Disk.failure("read", Path.of(keyFile), e);
    }
  }

  private static String decode(String name, InputStream source) throws IOException {
    byte[] bytes = source.readNBytes(MAX_KEY_BYTES + 1);
    if (bytes.length > MAX_KEY_BYTES) {
      throw new UsageException(name + " is too large to be a private key.");
    }
    return TextFile.decode(name, bytes);
  }
}
