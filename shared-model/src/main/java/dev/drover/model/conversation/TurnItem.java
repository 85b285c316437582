package dev.drover.model.conversation;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.PromptId;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Check;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckStarted;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.PlanUpdated;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.internal.Schema;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One thing that was said or done. Later releases add kinds, so skip a kind that you do not know.
 *
 * @param kind a {@code prompt} is input that starts no turn: it steers one, or goes to a line
 *     agent. {@code end} marks where the turn ended.
 * @param id the id of the message, reasoning, tool call, interaction or prompt. A check has its
 *     turn's id.
 * @param seq the {@code seq} of the item's first event
 * @param turn present if the item belongs to an earlier turn, whose work went on in the background
 * @param text the text of a message, a reasoning, a prompt or a notice, or what a tool, a check or
 *     the agent printed
 * @param status of a message or a reasoning: {@code streaming}, {@code done}, or {@code cut} by the
 *     turn's end. Of a tool: {@code running}, {@code succeeded}, {@code failed}, {@code denied}, or
 *     {@code unfinished} at the turn's end. Of a check: {@code running}, {@code passed}, {@code
 *     failed} or {@code unfinished}. Of an interaction: {@code open} or {@code resolved}. Of a
 *     prompt: {@code sent}, {@code taken}, {@code missed} by the turn and so queued, or {@code
 *     dropped}.
 * @param clipped {@code text} is only the end of a longer text. The events have all of it.
 * @param full the whole data of the item's event, if the item is only a preview
 * @param tool the tool call; absent if the call began in an earlier turn
 * @param request the approval or question; absent if it was asked in an earlier turn
 * @param stream the stream of an {@code output}
 * @param level the level of a {@code notice}
 * @param type the type of the event that a {@code remark} mentions
 * @param data the data of that event
 * @param check how a {@code check} began
 * @param verdict the verdict of a {@code check}
 */
public record TurnItem(
    @Schema(
            values = {
              "message",
              "reasoning",
              "tool",
              "check",
              "interaction",
              "prompt",
              "file",
              "plan",
              "media",
              "output",
              "notice",
              "remark",
              "end"
            })
        String kind,
    @Nullable String id,
    long seq,
    Instant time,
    @Nullable PromptId turn,
    @Nullable String text,
    @Nullable String status,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean clipped,
    @Nullable Blob full,
    @Nullable TurnPrompt prompt,
    @Nullable ToolStarted tool,
    @Nullable InteractionRequested request,
    @Nullable InteractionResolved answer,
    @Nullable FileChanged file,
    @Nullable PlanUpdated plan,
    @Nullable Blob media,
    @Nullable Channel stream,
    @Nullable String level,
    @Nullable String type,
    @Nullable JsonNode data,
    @Nullable CheckStarted check,
    @Nullable Check verdict) {
  public static final String MESSAGE = "message";
  public static final String REASONING = "reasoning";
  public static final String TOOL = "tool";
  public static final String CHECK = "check";
  public static final String INTERACTION = "interaction";
  public static final String PROMPT = "prompt";
  public static final String FILE = "file";
  public static final String PLAN = "plan";
  public static final String MEDIA = "media";
  public static final String OUTPUT = "output";
  public static final String NOTICE = "notice";
  public static final String REMARK = "remark";
  public static final String END = "end";

  public static final String STREAMING = "streaming";
  public static final String DONE = "done";
  public static final String CUT = "cut";
  public static final String RUNNING = "running";
  public static final String PASSED = "passed";
  public static final String FAILED = "failed";
  public static final String UNFINISHED = "unfinished";
  public static final String OPEN = "open";
  public static final String RESOLVED = "resolved";
  public static final String SENT = "sent";
  public static final String TAKEN = "taken";
  public static final String MISSED = "missed";
  public static final String DROPPED = "dropped";

  /** The event that a remark mentions. */
  public Optional<Payload> remark() {
    return type == null || data == null
        ? Optional.empty()
        : Optional.of(EventCodec.payload(type, data));
  }

  /** A sentence for a status that a reader must not miss. */
  public Optional<String> caveat() {
    if (kind.equals(CHECK)) {
      // The turn's own end says why a check has failed.
      return Optional.of("The check had not finished when the turn ended.")
          .filter(any -> UNFINISHED.equals(status));
    }
    return Optional.ofNullable(
        switch (requireNonNullElse(status, "")) {
          case CUT -> "The turn ended before this text did.";
          case UNFINISHED -> "The call had not finished when the turn ended.";
          case FAILED -> "The call failed.";
          case "denied" -> "The call was denied.";
          case MISSED -> "The turn ended without taking this prompt, so it was queued.";
          case DROPPED -> "This input may not have arrived.";
          default -> null;
        });
  }
}
