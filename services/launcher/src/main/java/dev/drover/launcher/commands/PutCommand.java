package dev.drover.launcher.commands;

import dev.drover.client.DroverClient;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.SessionId;
import dev.drover.model.api.FileEdit;
import dev.drover.model.event.Blob;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Edits a workspace. */
@Command(name = "put", description = "Write a file of a parked session's workspace, or delete it.")
public final class PutCommand implements Callable<Integer> {
  @Mixin private SessionArgument session = new SessionArgument();

  @Parameters(index = "1", paramLabel = "PATH", description = "From the workspace's root.")
  private String path = "";

  @Parameters(
      index = "2",
      arity = "0..1",
      paramLabel = "FILE",
      description = "What to write there; - reads it from stdin.")
  private @Nullable String file;

  @Option(names = "--delete", description = "Delete it instead.")
  private boolean delete;

  @Override
  public Integer call() throws IOException {
    if (delete == (file != null)) {
      throw new UsageException("Give a file to write, - for stdin, or --delete.");
    }
    SessionId id = session.id();
    DroverClient client = session.client();
    Blob content =
        file == null
            ? null
            : client.upload(
                file.equals("-") ? Uploads.ofStdin() : Uploads.ofFile(Path.of(file)),
                "application/octet-stream");
    client.edit(id, new FileEdit(path.replaceFirst("^(\\./)+", ""), null, content, delete));
    System.err.println((delete ? "Deleted " : "Wrote ") + path + ".");
    return 0;
  }
}
