package dev.drover.launcher.mcp;

import dev.drover.launcher.commands.Target;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code drover mcp}. */
@Command(
    name = "mcp",
    description = "Be an MCP server on stdio, with which an agent dispatches tasks.")
public final class McpCommand implements Callable<Integer> {
  @Mixin private Target target = new Target();

  @Override
  public Integer call() throws IOException, InterruptedException {
    Path here = target.isRemote() ? null : Path.of("").toAbsolutePath();
    new Bridge(target.startedClient(), here, System.out).relay(System.in);
    return 0;
  }
}
