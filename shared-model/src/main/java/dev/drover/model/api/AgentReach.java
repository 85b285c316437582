package dev.drover.model.api;

import java.util.List;

/**
 * What one agent gets on a worker with an egress proxy, besides what every agent there gets.
 *
 * @param hosts the hosts of the agent's model and of its secrets
 * @param heldSecrets the names of its secrets that stay outside the sandbox
 * @param visibleSecrets the names of its secrets, and the files of its sign-in, that it can read
 */
public record AgentReach(
    String agent, List<String> hosts, List<String> heldSecrets, List<String> visibleSecrets) {}
