package dev.drover.gateway.turns;

import dev.drover.gateway.store.EventScans;
import dev.drover.model.DroverException;
import dev.drover.model.PromptId;
import dev.drover.model.conversation.Conversation;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.PromptDelivered;
import dev.drover.model.event.Payload.PromptDropped;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionUpdated;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Payload.UsageUpdated;
import dev.drover.model.internal.Records;
import dev.drover.model.session.Session;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Finds the few events before a page that it cannot be read without: its prompts, the agent that
 * the session then had, and the start of the turn, the calls and the interactions that it begins
 * within. It asks only for the types that it still lacks, so it passes over most stretches unread.
 */
final class Lookback {
  private static final Set<String> WITH_PROMPT =
      Set.of("prompt.submitted", "session.created", "session.resumed");
  private static final Set<String> WITH_AGENT = Set.of("session.created", "session.updated");

  private final Set<PromptId> prompts = new HashSet<>();
  private final Set<String> calls = new HashSet<>();
  private final Set<String> interactions = new HashSet<>();
  private boolean lacksAgent;
  private boolean lacksStart;
  private boolean lacksUsage = true;

  private final List<Entry> found = new ArrayList<>();

  /** Some may be the ends of other prompts, which only the turn's start will tell. */
  private final List<Entry> sinceStart = new ArrayList<>();

  private Lookback(List<Entry> page, Session session, boolean isLast) {
    lacksAgent = session.revision() > 0;
    lacksStart =
        session.settings().turns()
            && (page.isEmpty() || !(page.get(0).event().data() instanceof TurnStarted));
    if (isLast) {
      session.queue().forEach(prompt -> prompts.add(prompt.id()));
    }
    for (int i = page.size() - 1; i >= 0; i--) {
      note(page.get(i).event());
    }
  }

  /**
   * Oldest first. What is trimmed or cannot be read is left out.
   *
   * @param isLast the page ends where the log does, and so has the queue
   */
  static List<Entry> of(
      EventScans log, long firstSeq, List<Entry> page, Session session, boolean isLast) {
    Lookback search = new Lookback(page, session, isLast);
    try {
      if (search.lacksAny()) {
        log.backwards(-1, firstSeq, search::lacks, event -> search.readsOnAfter(event.entry()));
      }
    } catch (DroverException e) {
      if (!EventScans.isUnreadable(e)) {
        throw e;
      }
    }
    return search.found.stream().sorted(Comparator.comparingLong(Entry::seq)).toList();
  }

  /** Given the latest first, an event either needs an earlier one or is one that was needed. */
  private boolean note(Event event) {
    Payload data = event.data();
    if (data instanceof TurnStarted) {
      calls.clear();
      interactions.clear();
      prompts.add(event.turn());
    } else if (data instanceof TurnCompleted) {
      prompts.add(event.turn());
    } else if (data instanceof PromptDelivered delivered) {
      prompts.add(delivered.id());
    } else if (data instanceof PromptDropped dropped) {
      prompts.addAll(dropped.ids());
    } else if (data instanceof ToolOutput output) {
      calls.add(output.call());
    } else if (data instanceof ToolCompleted tool) {
      calls.add(tool.call());
    } else if (data instanceof InteractionResolved answer) {
      interactions.add(answer.id());
    } else if (data instanceof ToolStarted tool) {
      return calls.remove(tool.call());
    } else if (data instanceof InteractionRequested asked) {
      return interactions.remove(asked.id());
    }
    return Conversation.promptIn(data).filter(prompt -> prompts.remove(prompt.id())).isPresent();
  }

  private boolean readsOnAfter(Entry entry) {
    Event event = entry.event();
    if (event.data() instanceof TurnStarted) {
      lacksStart = false;
      note(event);
      found.add(entry);
      sinceStart.stream()
          .filter(
              later ->
                  !(later.event().data() instanceof TurnCompleted)
                      || Objects.equals(later.event().turn(), event.turn()))
          .forEach(found::add);
      // A hand-off during the turn does not say who had it.
      lacksAgent |=
          found.stream().anyMatch(later -> later.event().data() instanceof SessionUpdated);
    } else if (isOfTheTurn(event.type())) {
      lacksUsage &= !(event.data() instanceof UsageUpdated);
      sinceStart.add(entry);
    } else {
      boolean namesAgent = lacksAgent && WITH_AGENT.contains(event.type());
      lacksAgent &= !namesAgent;
      if (note(event)) {
        found.add(entry);
      } else if (namesAgent) {
        found.add(withoutPrompt(entry));
      }
    }
    return lacksAny();
  }

  /** A first prompt whose turn is on an earlier page would seem to be still queued. */
  private static Entry withoutPrompt(Entry entry) {
    return entry.event().data() instanceof SessionCreated created
        ? new Entry(
            entry.seq(), entry.event().withData(Records.with(created, "prompt", null), null))
        : entry;
  }

  private boolean isOfTheTurn(String type) {
    return type.equals("turn.completed")
        || type.equals("check.started")
        || type.equals("checkpoint.saved")
        || (lacksUsage && type.equals("usage.updated"));
  }

  private boolean lacks(String type) {
    return (lacksStart && (type.equals("turn.started") || isOfTheTurn(type)))
        || (lacksAgent && WITH_AGENT.contains(type))
        || (!prompts.isEmpty() && WITH_PROMPT.contains(type))
        || (!calls.isEmpty() && type.equals("tool.started"))
        || (!interactions.isEmpty() && type.equals("interaction.requested"));
  }

  private boolean lacksAny() {
    return lacksStart
        || lacksAgent
        || !prompts.isEmpty()
        || !calls.isEmpty()
        || !interactions.isEmpty();
  }
}
