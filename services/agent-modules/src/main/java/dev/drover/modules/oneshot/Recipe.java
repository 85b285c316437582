package dev.drover.modules.oneshot;

import dev.drover.agent.AgentDescriptor;
import dev.drover.modules.common.CodingAgents;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a oneshot agent. Its arguments go where the command has {@code {arguments}}, or
 * else at its end.
 *
 * @param model arguments that choose {@code {model}}
 * @param start arguments of a turn that begins a conversation. They may name it by {@code {id}} or
 *     {@code {file}}.
 * @param resume arguments of a later turn
 * @param idPattern finds, in its one group, the id that the program prints
 * @param stalePattern matches what it prints for a conversation that it does not have
 * @param errorPattern matches a line that means failure, whatever the exit code
 * @param failures give a failure its kind. The first that fits counts.
 * @param jsonl how to read its stdout, if that is a JSON object on each line
 */
record Recipe(
    List<String> model,
    List<String> start,
    List<String> resume,
    @Nullable String idPattern,
    @Nullable String stalePattern,
    @Nullable String errorPattern,
    List<FailureRule> failures,
    List<Mapping.Rule> jsonl) {
  static final String ID = "{id}";
  static final String FILE = "{file}";
  private static final String ARGUMENTS = "{arguments}";

  Recipe {
    Stream.of(idPattern, stalePattern, errorPattern)
        .filter(Objects::nonNull)
        .forEach(Patterns::compile);
    if (idPattern != null && Patterns.compile(idPattern).matcher("").groupCount() != 1) {
      throw new IllegalArgumentException("'idPattern' needs one group, in brackets, around the id");
    }
    if (mentions(resume, ID)
        && !mentions(start, ID)
        && idPattern == null
        && jsonl.stream().noneMatch(rule -> rule.take().containsKey("conversation"))) {
      throw new IllegalArgumentException(
          "'resume' uses {id}, so 'start' must pass one, or 'idPattern' or a rule must find it");
    }
  }

  static Recipe of(AgentDescriptor agent) {
    return CodingAgents.settings(agent, Recipe.class);
  }

  static boolean mentions(List<String> arguments, String placeholder) {
    return arguments.stream().anyMatch(word -> word.contains(placeholder));
  }

  /** The command's own arguments, with the others in their place. */
  static List<String> place(List<String> own, List<String> others) {
    return own.contains(ARGUMENTS)
        ? own.stream()
            .flatMap(word -> word.equals(ARGUMENTS) ? others.stream() : Stream.of(word))
            .toList()
        : Stream.concat(own.stream(), others.stream()).toList();
  }
}
