package dev.drover.worker.session;

import static java.util.Objects.requireNonNull;

import dev.drover.model.Ids;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Settings;
import dev.drover.model.internal.Bounds;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import dev.drover.platform.network.Destination;
import dev.drover.worker.egress.HostAnswer;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Asks a person about hosts that are not listed, and remembers the answers. Used on the session's
 * loop.
 */
final class HostApprovals {
  /** An agent must not bury a person in questions, or spell a message with them. */
  private static final int MAX_PER_TURN = 20;

  private static final Duration TASK_PATIENCE = Duration.ofMinutes(1);
  private static final String ID_PREFIX = "host-";

  private final Consumer<InteractionRequested> ask;
  private final Set<String> grants;
  private final Map<Destination, CompletableFuture<HostAnswer>> thisTurn = new HashMap<>();
  private final Map<String, Destination> open = new HashMap<>();
  private boolean inTurn;

  /** {@code grants} is what a person has allowed for the rest of the session. */
  HostApprovals(List<String> grants, Consumer<InteractionRequested> ask) {
    this.grants = new HashSet<>(grants);
    this.ask = ask;
  }

  /** With the session's deadline. A task always has one, as nobody may be watching it. */
  static InteractionRequested timed(InteractionRequested question, Settings settings, Instant now) {
    Duration patience =
        settings.approvalTimeout() == null && settings.task() != null
            ? TASK_PATIENCE
            : settings.approvalTimeout();
    return patience == null
        ? question
        : question.withExpiry(now.plus(Collections.min(List.of(patience, Bounds.LONGEST))));
  }

  /** Outside a turn nobody can be asked. */
  CompletableFuture<HostAnswer> allows(Destination destination) {
    boolean granted = grants.contains(grantFor(destination));
    if (granted || !inTurn) {
      return CompletableFuture.completedFuture(new HostAnswer(granted, null));
    }
    if (!thisTurn.containsKey(destination) && thisTurn.size() < MAX_PER_TURN) {
      InteractionRequested question = questionAbout(destination);
      thisTurn.put(destination, new CompletableFuture<>());
      open.put(question.id(), destination);
      ask.accept(question);
    }
    return thisTurn.getOrDefault(
        destination, CompletableFuture.completedFuture(HostAnswer.REFUSED));
  }

  /** Returns whether the answer is to one of its questions. */
  boolean take(InteractionResolved answer) {
    Destination destination = open.remove(answer.id());
    if (destination == null) {
      return false;
    }
    boolean allowed = answer.decision() == Decision.ALLOW;
    if (allowed && InteractionRequested.ALLOW_SESSION.equals(answer.option())) {
      grants.add(grantFor(destination));
    }
    requireNonNull(thisTurn.get(destination)).complete(new HostAnswer(allowed, answer.message()));
    return true;
  }

  void beginTurn() {
    inTurn = true;
  }

  /** What nobody has answered is refused. */
  void endTurn() {
    inTurn = false;
    thisTurn.values().forEach(answer -> answer.complete(HostAnswer.REFUSED));
    thisTurn.clear();
    open.clear();
  }

  private InteractionRequested questionAbout(Destination destination) {
    String grant = grantFor(destination);
    Stream<InteractionRequested.Choice> always =
        Stream.of(
                new InteractionRequested.Choice(
                    InteractionRequested.ALLOW_SESSION,
                    InteractionRequested.ALLOW_SESSION,
                    "Always allow in this session",
                    grant))
            .limit(grants.size() < Session.MAX_GRANTS ? 1 : 0);
    InteractionRequested question =
        InteractionRequested.permission(
            ID_PREFIX + Ids.random(),
            grant,
            null,
            Json.object().put("host", destination.host()).put("port", destination.port()));
    return question
        .withOptions(Stream.concat(question.options().stream(), always).toList())
        .withWarning(
            "The agent can send this host anything that it can read. Your answer holds until the turn ends.")
        .withGrant(grant, false)
        .personOnly(true);
  }

  private static String grantFor(Destination destination) {
    return "Connect to " + destination;
  }
}
