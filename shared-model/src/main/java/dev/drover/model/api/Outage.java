package dev.drover.model.api;

import dev.drover.model.PromptId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The loss of a session's worker.
 *
 * @param worker the worker that was lost
 * @param epoch the epoch that the outage ended
 * @param lastHeard the latest sign of the worker; absent if none was recorded
 * @param heartbeatKnown if false, {@code lastHeard} is only the worker's last event in this
 *     session, and the worker may have lived longer
 * @param noticed when a gateway released the session
 * @param lostTurn the turn that was running
 * @param prompted when the next prompt was sent, if nothing ran before that
 * @param workingAgain when the next turn started, or a line agent's process; absent until then
 * @param workingOn the worker on which the session went on
 */
public record Outage(
    String worker,
    int epoch,
    @Nullable Instant lastHeard,
    boolean heartbeatKnown,
    Instant noticed,
    @Nullable PromptId lostTurn,
    @Nullable Instant prompted,
    @Nullable Instant workingAgain,
    @Nullable String workingOn) {}
