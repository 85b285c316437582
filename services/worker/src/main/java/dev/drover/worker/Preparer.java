package dev.drover.worker;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.Feature;
import dev.drover.model.SessionId;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Settings;
import dev.drover.model.session.Prompt;
import dev.drover.worker.redact.Secrets;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Gets prompts into the form in which a session's agent takes them. Used on the session's loop. */
final class Preparer {
  private final SessionId session;
  private final Settings settings;
  private final Facilities worker;
  private final AgentStore store;

  Preparer(SessionId session, Settings settings, Facilities worker, AgentStore store) {
    this.session = session;
    this.settings = settings;
    this.worker = worker;
    this.store = store;
  }

  /**
   * With its whole text, the images that the agent takes at hand, and its other attachments in the
   * workspace. It may complete on any thread.
   */
  CompletableFuture<Prompt> prepare(Prompt prompt, AgentDescriptor agent, boolean briefing) {
    List<Blob> images = agent.has(Feature.IMAGES) ? AgentStore.imagesOf(prompt) : List.of();
    List<Blob> files =
        prompt.attachments().stream().filter(file -> !images.contains(file)).toList();
    // Models refuse a message whose text is empty.
    Prompt own =
        (prompt.text().isBlank() && files.isEmpty() && !images.isEmpty()
                ? prompt.withText("See the attached image.")
                : prompt)
            .withAttachments(images);
    CompletableFuture<Prompt> ready =
        own.full() == null && images.isEmpty()
            ? CompletableFuture.completedFuture(own)
            : CompletableFuture.supplyAsync(() -> store.fetch(own), worker.workspaces().threads());
    if (!files.isEmpty()) {
      ready =
          ready.thenCombine(
              worker
                  .workspaces()
                  .submit(
                      session,
                      worker.newJob(session, settings, Secrets.NONE),
                      desk -> desk.attach(files)),
              this::naming);
    }
    // An agent that resumes with no process has the log for its memory.
    boolean knowsTheLog = agent.command().isEmpty() && agent.has(Feature.RESUME);
    return briefing && !knowsTheLog ? ready.thenCombine(store.turns(), Digest::before) : ready;
  }

  /** Each line is an input of its own to a line agent, so there the paths go on the same line. */
  private Prompt naming(Prompt prompt, List<String> paths) {
    String text = prompt.text().stripTrailing();
    String list =
        settings.turns()
            ? "Attached files:\n- " + String.join("\n- ", paths)
            : String.join(" ", paths);
    return prompt.withText(text.isEmpty() ? list : text + (settings.turns() ? "\n\n" : " ") + list);
  }
}
