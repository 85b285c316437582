package dev.drover.modules.acp;

import dev.drover.agent.StrictMode;
import java.util.List;

/** The switches with which ACP agents ignore a workspace's settings. */
final class StrictModes {
  static final StrictMode GEMINI =
      StrictMode.of(launch -> launch.withVariable("GEMINI_RESTRICTED_MODE", "true"))
          .withCaveat("It goes without MCP servers, and without the workspace's GEMINI.md.");

  /** Its safe mode drops allow rules and hooks, and not the rest of the file that has them. */
  static final StrictMode QWEN =
      StrictMode.of(launch -> launch.withArguments(List.of("--safe-mode")))
          .withCaveat(
              "It goes without skills and files of instructions, even its project's. It still reads the workspace's variables and sandbox settings, which no policy sees.");

  /** Its second loader of plugins heeds no switch. */
  static final StrictMode OPENCODE =
      StrictMode.of(
              launch ->
                  launch
                      .withVariable("OPENCODE_DISABLE_PROJECT_CONFIG", "1")
                      // It runs the commands in a skill's text unasked.
                      .withVariable("OPENCODE_DISABLE_EXTERNAL_SKILLS", "1"))
          .withCaveat(
              "It goes without the workspace's AGENTS.md, and still runs the workspace's plugins, which no policy sees.");

  private StrictModes() {}
}
