package dev.drover.modules;

import dev.drover.agent.AgentModule;
import dev.drover.agent.internal.NativeCli;
import dev.drover.modules.acp.AcpAgents;
import dev.drover.modules.claude.ClaudeCode;
import dev.drover.modules.claude.ClaudeNativeCli;
import dev.drover.modules.codex.Codex;
import dev.drover.modules.codex.CodexNativeCli;
import dev.drover.modules.demo.DemoAgent;
import dev.drover.modules.lines.EchoAgent;
import dev.drover.modules.lines.LineAgent;
import dev.drover.modules.oneshot.OneShotAgent;
import dev.drover.modules.oneshot.OneShotAgents;
import dev.drover.modules.openai.ChatAgents;
import dev.drover.modules.pi.Pi;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/** The agents that need no configuration, and the protocols that configured ones can speak. */
public final class BuiltIns {
  private BuiltIns() {}

  /** In the order in which users see them. */
  public static List<AgentModule> agents() {
    return List.of(
        ClaudeCode.module(),
        Codex.module(),
        AcpAgents.gemini(),
        AcpAgents.opencode(),
        AcpAgents.copilot(),
        AcpAgents.qwen(),
        OneShotAgents.aider(),
        OneShotAgents.amp(),
        AcpAgents.cline(),
        AcpAgents.cursor(),
        AcpAgents.deepseek(),
        AcpAgents.goose(),
        AcpAgents.hermes(),
        OneShotAgents.miniSweAgent(),
        Pi.module(),
        ChatAgents.kimi(),
        ChatAgents.openai(),
        DemoAgent.module(),
        EchoAgent.module());
  }

  /** The plain CLIs whose conversations can be imported and pulled, for a user's environment. */
  public static List<NativeCli> nativeClis(Map<String, String> environment) {
    return List.of(new ClaudeNativeCli(environment), new CodexNativeCli(environment));
  }

  /** By protocol name: makes the module for an agent id. Its command is yet to be set. */
  public static SortedMap<String, Function<String, AgentModule>> protocols() {
    return new TreeMap<>(
        Map.ofEntries(
            Map.entry(LineAgent.PROTOCOL, LineAgent::module),
            Map.entry(OneShotAgent.PROTOCOL, OneShotAgent::module),
            Map.entry(AcpAgents.PROTOCOL, AcpAgents::module),
            Map.entry(ChatAgents.PROTOCOL, ChatAgents::module)));
  }
}
