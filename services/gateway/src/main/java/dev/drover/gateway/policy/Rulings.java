package dev.drover.gateway.policy;

import dev.drover.gateway.loop.Faults;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.api.Policy;
import dev.drover.model.api.Policy.Effect;
import dev.drover.model.api.Policy.Ruling;
import dev.drover.model.event.ToolCall;
import dev.drover.platform.settings.StoredSettings;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Puts a call to policies, and keeps them compiled. Thread-safe. Compiling is slow, so use it off
 * the event loop.
 */
public final class Rulings {
  private static final int MAX_COMPILED = 500;

  private final Faults faults;
  private final Map<Policy, CompiledPolicy> compiled = new ConcurrentHashMap<>();

  public Rulings(Faults faults) {
    this.faults = faults;
  }

  /**
   * The least lenient ruling of one or more policies. A denial always has a message.
   *
   * @param call absent if it is not known
   */
  public Ruling strictest(
      List<String> policies,
      StoredSettings stored,
      SessionId session,
      @Nullable ToolCall call,
      String agent,
      Map<String, String> labels) {
    return policies.stream()
        .map(id -> rule(id, stored, session, policy -> policy.rule(call, agent, labels)))
        .max(Comparator.comparing(Ruling::effect))
        .orElseThrow();
  }

  private Ruling rule(
      String id, StoredSettings stored, SessionId session, Function<CompiledPolicy, Ruling> judge) {
    try {
      Ruling ruling =
          PolicyCatalog.find(stored, id)
              .map(this::compile)
              .map(judge)
              .orElse(new Ruling(Effect.ASK, "policy:" + id, "The policy has been removed."));
      return ruling.effect() == Effect.DENY && ruling.message() == null
          ? new Ruling(Effect.DENY, ruling.by(), "The policy '" + id + "' does not allow this.")
          : ruling;
    } catch (DroverException doesNotCompile) {
      return new Ruling(Effect.ASK, "policy:" + id, doesNotCompile.getMessage());
    } catch (RuntimeException | StackOverflowError e) {
      // Trying again would fail again, and the agent would wait for ever.
      faults.report(Rulings.class, session, e);
      return new Ruling(Effect.ASK, "policy:" + id, "The policy failed on this request.");
    }
  }

  private CompiledPolicy compile(Policy policy) {
    if (compiled.size() >= MAX_COMPILED) {
      compiled.clear();
    }
    return compiled.computeIfAbsent(policy, CompiledPolicy::new);
  }
}
