package dev.drover.modules.claude;

import dev.drover.agent.process.Launch;
import dev.drover.model.json.Json;
import java.util.List;

/** Starts Claude Code so that only its host can allow a tool. */
final class StrictLaunch {
  /** Any skill can bring allow rules, hooks and commands. */
  private static final String MANAGED_SETTINGS =
      Json.text(
          Json.object()
              .put("allowManagedPermissionRulesOnly", true)
              .put("allowManagedHooksOnly", true)
              .put("disableSkillShellExecution", true));

  /** In plan mode, a classifier would otherwise rule on commands in the host's place. */
  private static final String SETTINGS = "{\"permissions\":{\"disableAutoMode\":\"disable\"}}";

  private StrictLaunch() {}

  static Launch of(Launch launch) {
    return launch
        .withArguments(
            List.of(
                "--setting-sources=user",
                "--strict-mcp-config",
                "--managed-settings=" + MANAGED_SETTINGS,
                "--settings=" + SETTINGS,
                // The workspace's CLAUDE.md went with its settings. This and the variable bring it
                // back.
                "--add-dir=" + launch.directory()))
        .withVariable("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", "1");
  }
}
