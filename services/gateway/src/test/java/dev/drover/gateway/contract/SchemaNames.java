package dev.drover.gateway.contract;

import static java.util.Map.entry;

import java.util.Map;

/** Names the schema of a record. Only a record whose released name is another needs an entry. */
final class SchemaNames {
  /** Stands for no name: the schema is written out wherever it is used. */
  static final String INLINE = "";

  private static final Map<String, String> RELEASED =
      Map.ofEntries(
          entry("Abilities.Option", "Option"),
          entry("AccessOperations.SignInCode", INLINE),
          entry("AccessOperations.SignInMethods", INLINE),
          entry("AccessOperations.TicketRequest", INLINE),
          entry("AgentOperations.AgentInProject", INLINE),
          entry("AgentOperations.AgentOnWorker", INLINE),
          entry("AgentOperations.LoginInput", INLINE),
          entry("AgentView", "Agent"),
          entry("AgentView.OnWorker", INLINE),
          entry("FileEdit", "EditRequest"),
          entry("FileView", "File"),
          entry("GatewayInfo.Demand", INLINE),
          entry("Handoff", "HandoffRequest"),
          entry("Health.Trouble", INLINE),
          entry("Installation.OnWorker", "InstallState"),
          entry("NewFork", "ForkRequest"),
          entry("Payload.InteractionRequested", "Interaction"),
          entry("Payload.InteractionRequested.Choice", INLINE),
          entry("Payload.InteractionRequested.Question", INLINE),
          entry("Payload.WorkspacePublished", "Published"),
          entry("Policy.Ruling", "Ruling"),
          entry("Policy.Trial", "TryPolicyRequest"),
          entry("Project.Mcp", "McpServer"),
          entry("Project.Skill", "Skill"),
          entry("PromptQueue.Queued", "QueuedPrompt"),
          entry("PullRequestView", "PullRequest"),
          entry("SearchPage.Hit", "SearchHit"),
          entry("SecretView", "Secret"),
          entry("SessionChange", "UpdateRequest"),
          entry("SessionView", "Session"),
          entry("SessionView.Queued", INLINE),
          entry("Share", "ShareRequest"),
          entry("TaskView", "Task"),
          entry("TokenView", "Token"),
          entry("Timeline.Span", INLINE),
          entry("Traces.Rejected", INLINE),
          entry("UsageReport.Group", "UsageGroup"),
          entry("WebhookView", "Webhook"),
          entry("WorkerView", INLINE));

  private SchemaNames() {}

  /** A record inside a record has both names, as {@code Policy.Rule} is {@code PolicyRule}. */
  static String of(Class<?> record) {
    Class<?> outer = record.getEnclosingClass();
    return RELEASED.getOrDefault(
        Javadocs.nestedName(record),
        (outer != null && outer.isRecord() ? of(outer) : "") + record.getSimpleName());
  }
}
