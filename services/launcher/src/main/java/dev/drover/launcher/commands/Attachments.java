package dev.drover.launcher.commands;

import static java.util.Objects.requireNonNullElse;

import dev.drover.client.DroverClient;
import dev.drover.model.Text;
import dev.drover.model.event.Blob;
import java.net.URLConnection;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Option;

/** The files that go with a prompt. */
final class Attachments {
  @Option(
      names = "--attach",
      paramLabel = "FILE",
      description = "An image or any other file to send with the prompt.")
  private List<Path> files = new ArrayList<>();

  List<Blob> upload(DroverClient client) {
    return files.stream()
        .map(
            file -> {
              String name = String.valueOf(file.getFileName());
              return client
                  .upload(
                      Uploads.ofFile(file),
                      requireNonNullElse(
                          URLConnection.guessContentTypeFromName(name.toLowerCase(Locale.ROOT)),
                          "application/octet-stream"))
                  .named(Text.tail(name, 200));
            })
        .toList();
  }
}
