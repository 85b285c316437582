package dev.drover.modules.demo;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.Agent;
import dev.drover.agent.AgentContext;
import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.AgentModule;
import dev.drover.agent.Feature;
import dev.drover.model.Ids;
import dev.drover.model.Text;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload.AgentStarted;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.PlanUpdated;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.session.Prompt;
import dev.drover.modules.common.Diffs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Plays reasoning, a plan and a tool that asks first, then really adds a line to a file. A prompt
 * such as {@code show limit 30} plays one of the {@link Scenes} instead.
 */
public final class DemoAgent implements Agent {
  private static final String FILE = "drover-demo.md";
  private static final List<String> PLAN = List.of("Ask to edit " + FILE, "Note the prompt in it");
  private static final int DEFAULT_SECONDS = 10;

  /** It ends the prompt, since Drover puts a digest or a follow-up's explanation first. */
  private static final Pattern SHOW =
      Pattern.compile("(?i)(?:^|\\n|: )show(?: (\\w+))?(?: (\\d{1,6})s?)?\\s*+\\z");

  private final AgentContext context;
  private final Script script;
  private final Scenes scenes;

  private DemoAgent(AgentContext context) {
    this.context = context;
    this.script = new Script(context);
    this.scenes = new Scenes(context, script);
    context.emit(new AgentStarted(null, null));
  }

  public static AgentModule module() {
    return AgentModule.of(
        AgentDescriptor.of("demo", "native")
            .withLabel("Demo")
            .withVerified("part of Drover")
            .withFeatures(Feature.TURNS, Feature.APPROVALS),
        Set.of(Feature.TURNS, Feature.APPROVALS),
        DemoAgent::new);
  }

  @Override
  public void prompt(Prompt prompt) {
    Matcher show = SHOW.matcher(prompt.text());
    if (show.find()) {
      int seconds = show.group(2) == null ? DEFAULT_SECONDS : Integer.parseInt(show.group(2));
      show(requireNonNullElse(show.group(1), ""), Duration.ofSeconds(seconds));
    } else {
      script.think("I have no model to ask, so I will show what a turn looks like.");
      script.say(
          "Hello! I am Drover's demo agent, and I follow a script. May I note your prompt in a file?");
      askToNote(prompt.text(), null);
    }
    script.play();
  }

  @Override
  public void answer(InteractionResolved answer) {
    script.answer(answer);
  }

  @Override
  public void interrupt() {
    script.stop();
    context.emit(TurnCompleted.interrupted());
  }

  private void show(String scene, Duration length) {
    switch (scene.toLowerCase(Locale.ROOT)) {
      case "limit" -> scenes.limit(length);
      case "auth" -> scenes.auth();
      case "write" -> askToNote("show write", "This changes a file that others may read.");
      case "person" -> scenes.person();
      case "question" -> scenes.question();
      case "form" -> scenes.form();
      case "url" -> scenes.url();
      case "mcp" -> scenes.mcp();
      case "compaction" -> scenes.compaction();
      case "job" -> scenes.job(length);
      case "usage" -> scenes.usage();
      default ->
          script.finish(
              "Say show and one of: limit SECONDS, auth, write, person, question, form, url, mcp, compaction, job SECONDS, usage.");
    }
  }

  private void askToNote(String text, @Nullable String warning) {
    String call = "c_" + Ids.random();
    String note = "- " + Text.oneLine(text, 200) + "\n";
    JsonNode input = Json.object().put("path", FILE).put("append", note);
    script.add(plan(0));
    script.add(new ToolStarted(call, "Edit", "edit", FILE, input, null));
    script.ask(
        InteractionRequested.permission("i_" + Ids.random(), "Edit " + FILE, call, input)
            .withChanges(
                List.of(Diffs.proposed(context.directory(), FILE, before -> before + note)))
            .withWarning(warning),
        answer -> {
          if (answer.decision() == Decision.ALLOW) {
            script.add(edit(note));
            script.add(new ToolCompleted(call, "succeeded"));
            script.add(plan(PLAN.size()));
            script.finish("Done: your prompt is in " + FILE + ". That was the demo.");
          } else {
            script.add(new ToolCompleted(call, "denied"));
            script.finish("Understood: I changed nothing. That was the demo.");
          }
        });
  }

  private FileChanged edit(String note) {
    Path file = context.directory().resolve(FILE);
    String change = Files.exists(file) ? "modified" : "created";
    try {
      Files.writeString(
          file,
          note,
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND,
          LinkOption.NOFOLLOW_LINKS);
    } catch (IOException e) {
      throw ErrorCode.TOOL_FAILED.exception(
          "The demo cannot write " + file + ". Run it in another directory.", e);
    }
    return new FileChanged(FILE, change, null);
  }

  private static PlanUpdated plan(int done) {
    return new PlanUpdated(
        IntStream.range(0, PLAN.size())
            .mapToObj(
                step ->
                    new PlanUpdated.Item(
                        PLAN.get(step),
                        step < done ? "completed" : step == done ? "in_progress" : "pending"))
            .toList());
  }
}
