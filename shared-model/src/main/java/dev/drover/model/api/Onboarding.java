package dev.drover.model.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Whether there is anything to work with yet.
 *
 * @param usable an agent other than Drover's own demonstrations is ready
 * @param agents the ready agents
 * @param required new sessions are refused until an agent is usable
 * @param advice what to do if no agent is usable
 * @param problems what is wrong with the cluster itself, each with its fix
 */
public record Onboarding(
    boolean usable,
    List<String> agents,
    boolean required,
    @Nullable String advice,
    List<String> problems) {}
