package dev.drover.worker.provision;

import dev.drover.model.event.Skills;
import dev.drover.platform.members.SessionToken;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One use of an agent: a session, or a probe.
 *
 * @param sandbox the kind that was asked for
 * @param own where it may have a home of its own
 * @param places what it may write to in a sandbox, besides its home
 * @param skills how they differ from its project's
 * @param token with which the agent dispatches tasks, if it may
 */
public record Booking(
    String agent,
    @Nullable String project,
    @Nullable String sandbox,
    Path own,
    List<Path> places,
    Skills skills,
    @Nullable SessionToken token) {
  public Booking(
      String agent,
      @Nullable String project,
      @Nullable String sandbox,
      Path own,
      List<Path> places,
      Skills skills) {
    this(agent, project, sandbox, own, places, skills, null);
  }

  public Booking(
      String agent,
      @Nullable String project,
      @Nullable String sandbox,
      Path own,
      List<Path> places) {
    this(agent, project, sandbox, own, places, Skills.NONE);
  }

  Booking withToken(SessionToken held) {
    return new Booking(agent, project, sandbox, own, places, skills, held);
  }
}
