package dev.drover.launcher.commands;

import dev.drover.launcher.program.EachId;
import dev.drover.model.SessionId;
import dev.drover.model.api.PromptQueue;
import dev.drover.model.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows and changes a session's queue. */
@Command(name = "queue", description = "List the prompts that have not started, or cancel some.")
public final class QueueCommand implements Callable<Integer> {
  @Mixin private SessionArgument session = new SessionArgument();

  @Option(
      names = "--cancel",
      paramLabel = "PROMPT",
      description = "Take the prompt with this id out of the queue.")
  private List<String> cancelled = new ArrayList<>();

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Override
  public Integer call() {
    SessionId id = session.id();
    EachId.run(cancelled, prompt -> session.client().cancel(id, PromptArgument.id(prompt)));
    List<PromptQueue.Queued> queue = session.client().queue(id);
    if (json) {
      System.out.println(Json.text(new PromptQueue(queue)));
      return 0;
    }
    Table table = new Table("ID", "FILES", "TEXT");
    queue.forEach(prompt -> table.add(prompt.id(), prompt.attachments().size(), textOf(prompt)));
    table.print();
    return 0;
  }

  private static String textOf(PromptQueue.Queued prompt) {
    return (prompt.agent() == null ? "" : "(to " + prompt.agent() + ") ")
        + (prompt.cause() == null ? "" : "(Drover's follow-up) ")
        + prompt.text();
  }
}
