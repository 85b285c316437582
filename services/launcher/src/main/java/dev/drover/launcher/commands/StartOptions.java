package dev.drover.launcher.commands;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What an agent starts with, and where, as flags. */
public final class StartOptions {
  @Option(names = "--model", paramLabel = "NAME", description = "The agent's model.")
  private @Nullable String model;

  @Option(
      names = "--project",
      paramLabel = "ID",
      description = "Use this project's instructions, skills, MCP servers and workspace.")
  private @Nullable String project;

  @Option(
      names = "--sandbox",
      paramLabel = "KIND",
      description = "host, bubblewrap or container (default: the project's, else the worker's).")
  private @Nullable String sandbox;

  @Option(
      names = "--worker-selector",
      paramLabel = "KEY=VALUE",
      description = "A label that its worker must have.")
  private Map<String, String> selector = new HashMap<>();

  public @Nullable String model() {
    return model;
  }

  public @Nullable String project() {
    return project;
  }

  public @Nullable String sandbox() {
    return sandbox;
  }

  public Map<String, String> selector() {
    return selector;
  }
}
