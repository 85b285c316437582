package dev.drover.worker.agents;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.LlmRule;
import dev.drover.model.Text;
import dev.drover.platform.settings.StoredSecret;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Which of an agent's variables hold credentials. Pure. */
public final class KeyVariables {
  /** A variable that only looks like a secret by its name counts from this length on. */
  private static final int SHORTEST_GUESS = 16;

  private KeyVariables() {}

  /** Those that the agent reads a key from. */
  public static List<String> of(AgentDescriptor agent) {
    return Stream.of(
            agent.authentication().keys().stream(),
            agent.modelAccess().providers().stream().flatMap(provider -> provider.keys().stream()),
            derivedFromGenericKey(agent))
        .flatMap(names -> names)
        .distinct()
        .toList();
  }

  /** The variables without the agent's keys, and without those that quote one. */
  public static Map<String, String> withoutKeys(
      Map<String, String> variables, AgentDescriptor agent) {
    Set<String> keys = new HashSet<>(of(agent));
    keys.addAll(agent.secrets());
    keys.add(LlmRule.KEY);
    List<String> values =
        keys.stream()
            .map(key -> variables.getOrDefault(key, "").strip())
            .filter(value -> value.length() >= SHORTEST_GUESS)
            .toList();
    Map<String, String> rest = new HashMap<>(variables);
    rest.keySet().removeAll(keys);
    rest.values().removeIf(value -> values.stream().anyMatch(value::contains));
    return rest;
  }

  /** The variables and the file whose content an egress proxy keeps from the agent unasked. */
  public static List<String> heldByProxy(AgentDescriptor agent) {
    List<String> held = new ArrayList<>();
    agent.modelAccess().providers().stream()
        .filter(provider -> provider.keysStayOutside() && !provider.hosts().isEmpty())
        .forEach(provider -> held.addAll(provider.keys()));
    if (derivedFromGenericKey(agent).anyMatch(held::contains)) {
      held.add(LlmRule.KEY);
    }
    Optional.ofNullable(agent.modelAccess().signInFormat())
        .ifPresent(format -> held.add(format.path()));
    return held;
  }

  /**
   * The credentials among these variables, and the variables that quote one, as a CLI's settings
   * may.
   */
  static Set<String> credentialsAmong(Map<String, String> variables, AgentDescriptor agent) {
    List<String> keys = of(agent);
    Map<String, String> credentials = new HashMap<>(variables);
    credentials
        .entrySet()
        .removeIf(
            variable ->
                !keys.contains(variable.getKey())
                    && !agent.secrets().contains(variable.getKey())
                    && !StoredSecret.namesAKey(variable.getKey())
                    && !looksSecret(variable.getKey(), variable.getValue()));
    List<String> values =
        credentials.entrySet().stream()
            .filter(variable -> looksSecret(variable.getKey(), variable.getValue()))
            .map(Map.Entry::getValue)
            .toList();
    Set<String> names = new HashSet<>(credentials.keySet());
    variables.forEach(
        (name, value) -> {
          if (values.stream().anyMatch(value::contains)) {
            names.add(name);
          }
        });
    return names;
  }

  static boolean looksSecret(String name, String value) {
    return Text.namesASecret(name)
        && value.length() >= SHORTEST_GUESS
        && !value.matches("([/~]|[A-Za-z]:\\\\|https?://[^@]*$).*");
  }

  private static Stream<String> derivedFromGenericKey(AgentDescriptor agent) {
    return agent.llmRules().stream()
        .filter(rule -> rule.source().equals(LlmRule.KEY))
        .map(LlmRule::target);
  }
}
