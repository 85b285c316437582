package dev.drover.launcher.commands;

import static java.util.Objects.requireNonNullElse;

import dev.drover.launcher.program.UsageException;
import dev.drover.model.api.NewTask;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** All the fields of one task, as flags. */
public final class DispatchOptions {
  @Option(
      names = "--capability",
      paramLabel = "NAME",
      description = "Use any ready agent that has this capability (default: code).")
  private @Nullable String capability;

  @Option(
      names = "--agent",
      paramLabel = "ID",
      description = "Use this agent, instead of choosing one by capability.")
  private String agent = "";

  @Mixin private TaskOptions taskOptions = new TaskOptions();

  @Mixin private NewSessionOptions options = new NewSessionOptions();

  /** Fails on a mistake in the flags. Only then does it start a server, and upload attachments. */
  public NewTask task(List<String> promptWords, GatewayOptions gatewayOptions) throws IOException {
    if (capability != null && !agent.isEmpty()) {
      throw new UsageException("Pass only one of --capability and --agent.");
    }
    options.check(gatewayOptions);
    taskOptions.read();
    if (promptWords.isEmpty() && !taskOptions.hasPrompt()) {
      throw new UsageException("Give a PROMPT, or a --payload that has a 'prompt'.");
    }
    String prompt = promptWords.isEmpty() ? null : PromptArgument.read(promptWords);
    gatewayOptions.startFor(agent.isEmpty() ? "echo" : agent);
    return taskOptions.task(
        agent.isEmpty() ? requireNonNullElse(capability, "code") : null,
        prompt,
        options.session(agent, null, false, gatewayOptions));
  }
}
