package dev.drover.model.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.drover.model.event.BackgroundJob;
import dev.drover.model.event.ContextUsage;
import dev.drover.model.event.Failure;
import dev.drover.model.event.PlanLimit;
import dev.drover.model.session.Gauges;
import dev.drover.model.session.Retry;
import dev.drover.model.session.Session;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a session's agent is at. In JSON these fields stand beside the session's others.
 *
 * @param resumeAt when the session's wait for a provider's limit ends
 * @param activeAgent the agent that runs the current or the next turn, if that is not the session's
 *     own agent
 * @param context how full the context window is, for the agent that ran last
 * @param limits how much of its plan that agent has used
 * @param jobs the agent's background jobs
 * @param grants what a person has allowed for the rest of the session
 * @param failure why the latest turn failed, timed out or was lost. It is cleared when another turn
 *     starts.
 * @param channels the commands, terminals and ports that people have open
 */
public record SessionActivity(
    @Nullable Instant resumeAt,
    @Nullable String activeAgent,
    @Nullable ContextUsage context,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<PlanLimit> limits,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<BackgroundJob> jobs,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> grants,
    @Nullable Failure failure,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<ChannelView> channels) {
  public static final SessionActivity NONE =
      new SessionActivity(null, null, null, List.of(), List.of(), List.of(), null, List.of());

  static SessionActivity of(Session session) {
    Gauges gauges = requireNonNullElse(session.gauges(), Gauges.NONE);
    String agent = session.turn() != null ? session.workingAgent() : session.nextSettings().agent();
    return new SessionActivity(
        session.limitWait().map(Retry::resumeAt).orElse(null),
        agent.equals(session.settings().agent()) ? null : agent,
        gauges.context(),
        gauges.limits(),
        session.jobs(),
        session.grants(),
        session.failure(),
        session.channels().stream().map(ChannelView::of).toList());
  }
}
