package dev.drover.worker.session;

import dev.drover.agent.protocol.Recent;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.ToolCall;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import dev.drover.model.session.Order;
import dev.drover.model.session.Session;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Offers "always allow in this session" on every agent's permissions, and marks those that a person
 * has allowed already. The controller answers them, so each is in the log. Used on the session's
 * loop.
 */
final class Grants {
  private static final int MAX_CHARS = 1000;

  private final boolean offered;
  private final Set<String> given;
  private final Recent<String> open = new Recent<>();

  Grants(Order.Open order) {
    // A policy that asks about one file would be undone by a grant for all of them.
    this.offered = order.settings().turns() && !order.settings().hasPolicy();
    this.given = new HashSet<>(order.grants());
  }

  InteractionRequested offer(InteractionRequested asked) {
    String grant = offered && !asked.personOnly() && asked.url() == null ? scopeOf(asked) : null;
    if (grant == null || grant.length() > MAX_CHARS) {
      return asked;
    }
    if (given.contains(grant)) {
      return asked.withGrant(grant, true);
    }
    if (given.size() >= Session.MAX_GRANTS) {
      return asked;
    }
    open.put(asked.id(), grant);
    InteractionRequested.Choice always =
        new InteractionRequested.Choice(
            InteractionRequested.ALLOW_SESSION,
            InteractionRequested.ALLOW_SESSION,
            "Always allow in this session",
            grant);
    return asked
        .withGrant(grant, false)
        .withOptions(Stream.concat(asked.options().stream(), Stream.of(always)).toList());
  }

  /** The answer as the agent gets it, which knows nothing of the option. */
  InteractionResolved note(InteractionResolved answer) {
    Optional<String> grant = open.remove(answer.id());
    if (!InteractionRequested.ALLOW_SESSION.equals(answer.option()) || grant.isEmpty()) {
      return answer;
    }
    given.add(grant.get());
    return Records.with(answer, "option", null);
  }

  /** The same text for the same right. A command is allowed only as it is, letter for letter. */
  private static @Nullable String scopeOf(InteractionRequested asked) {
    ToolCall tool = asked.tool();
    if (asked.kind() != InteractionRequested.Kind.PERMISSION || tool == null) {
      return null;
    }
    // With a warning, the same command may be one that leaves the agent's own sandbox.
    String run = asked.warning() == null ? "Run: " : "Run despite the agent's warning: ";
    String paths = Json.text(tool.paths());
    return switch (tool.kind()) {
      case "execute" -> tool.command() == null ? null : run + tool.command();
      case "edit" ->
          tool.paths().isEmpty()
              ? null
              : isOrdinary(tool) ? "Edit files in the workspace" : "Edit " + paths;
      case "read", "search" -> tool.paths().isEmpty() ? null : "Read " + paths;
      default ->
          asked.input() == null
              ? null
              : "Call %s with %s".formatted(tool.name(), Json.text(asked.input()));
    };
  }

  /** Hidden files hold the settings and hooks of git and of agents, which can run commands. */
  private static boolean isOrdinary(ToolCall edit) {
    return !edit.outside()
        && edit.paths().stream().noneMatch(path -> ("/" + path.replace('\\', '/')).contains("/."));
  }
}
