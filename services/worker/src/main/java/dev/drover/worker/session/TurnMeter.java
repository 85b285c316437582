package dev.drover.worker.session;

import dev.drover.agent.loop.Loop;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.AgentChanged;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.UsageUpdated;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import dev.drover.worker.egress.ModelCall;
import dev.drover.worker.usage.CallUsage;
import dev.drover.worker.usage.TurnUsage;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Counts the tokens of a session's calls to its model, as the egress proxy sees them, and merges
 * them with what the agent reports. Used on the session's loop.
 */
final class TurnMeter {
  private enum Phase {
    BETWEEN_TURNS,
    RUNNING,
    /** The next {@code turn.completed} is the turn's own, and not that of a steering prompt. */
    ENDING
  }

  private final Loop loop;
  private final Consumer<UsageUpdated> reports;

  /** Calls that the loop has not yet seen the end of. */
  private final Set<Call> open = ConcurrentHashMap.newKeySet();

  /** Between turns, this is the next turn's. */
  private TurnUsage turn = new TurnUsage();

  private Phase phase = Phase.BETWEEN_TURNS;
  private @Nullable String model;
  private boolean reporting;

  /** {@code reports} gets what the running turn has spent so far, on the loop. */
  TurnMeter(Loop loop, Consumer<UsageUpdated> reports) {
    this.loop = loop;
    this.reports = reports;
  }

  /** The tokens count under this name, until the agent gives another. */
  void nameModel(@Nullable String name) {
    model = name != null ? name : model;
  }

  void beginTurn() {
    phase = Phase.RUNNING;
    report();
  }

  /** Comes just before the turn's {@code turn.completed} is merged. */
  void endTurn() {
    phase = Phase.ENDING;
  }

  /** May be called on any thread. */
  ModelCall newCall(String path) {
    Call call = new Call(new CallUsage(path));
    open.add(call);
    return call;
  }

  /** An event of the agent's, with the proxy's count where that is higher. */
  Payload merge(Payload event) {
    if (event instanceof AgentChanged changed) {
      nameModel(changed.model());
    } else if (event instanceof UsageUpdated updated && !reporting) {
      take(updated.usage());
      return turn.hasCalls() ? new UsageUpdated(turn.total(model)) : event;
    } else if (event instanceof TurnCompleted completed && phase == Phase.ENDING) {
      return complete(completed);
    }
    return event;
  }

  private void take(@Nullable Usage reported) {
    if (reported != null) {
      nameModel(reported.model());
      turn.report(reported);
    }
  }

  /**
   * An agent can end its turn before the proxy has seen the end of the last call, so open calls
   * count as far as they have come. One that goes on behind a successful turn is left to the next,
   * if the agent will report it there.
   */
  private TurnCompleted complete(TurnCompleted end) {
    take(end.usage());
    boolean mayBeReportedLater = end.status() == TurnStatus.SUCCEEDED && turn.hasReportedTokens();
    open.stream()
        .filter(call -> !mayBeReportedLater || call.ended || call.usage.isFinal())
        .forEach(Call::count);
    TurnUsage spent = turn;
    turn = new TurnUsage();
    phase = Phase.BETWEEN_TURNS;
    return spent.hasCalls()
        ? new TurnCompleted(
            end.status(),
            end.text(),
            end.error(),
            spent.total(model),
            end.diff(),
            end.continues(),
            end.credential(),
            end.check())
        : end;
  }

  private void report() {
    if (phase == Phase.RUNNING && turn.hasCalls()) {
      // The report comes back through merge, which must not take it for the agent's.
      reporting = true;
      try {
        reports.accept(new UsageUpdated(turn.total(model)));
      } finally {
        reporting = false;
      }
    }
  }

  /** Hears the proxy on its event loop, and is counted on the session's loop. */
  private final class Call implements ModelCall {
    final CallUsage usage;
    volatile boolean ended;
    private Usage counted = Usage.NONE;

    Call(CallUsage usage) {
      this.usage = usage;
    }

    @Override
    public void onSent(int bytes) {
      usage.onSent(bytes);
    }

    @Override
    public void onReply(int status, String contentType) {
      usage.onStatus(status);
    }

    @Override
    public void onReceived(byte[] bytes) {
      usage.onReceived(bytes);
    }

    @Override
    public void onEnd() {
      ended = true;
      loop.execute(
          () -> {
            if (open.remove(this) && count()) {
              report();
            }
          });
    }

    /** Adds to the turn what no turn has had of this call. Returns whether there was any. */
    boolean count() {
      Usage more = usage.beyond(counted);
      counted = counted.plus(more);
      turn.count(more);
      return more.tokens() > 0;
    }
  }
}
