package dev.drover.platform.config;

import org.jspecify.annotations.Nullable;

/**
 * Past one of these, a request is refused at once and told which.
 *
 * @param promptBytes of one prompt's text
 * @param uploadBytes of one blob that a client uploads
 * @param uploadBytesPerDay of the uploads in 24 hours of one user who is no admin
 * @param agentMessageBytes of one protocol message from an agent
 * @param queuedPrompts waiting in one session
 * @param queuedBytes of the prompts waiting in one session
 * @param subscriptions on one WebSocket or gRPC stream
 * @param requestsPerMinute of one user who is no admin, on one gateway
 * @param sessionsPerUser that have not stopped, of one user who is no admin
 * @param freeDiskBytes with less than this left, a gateway takes no new work
 * @param delegationDepth the most generations that may descend from a session
 * @param children the most tasks that one session may be allowed to dispatch
 * @param sessionOutputBytes that a session's agent may put out for one prompt; absent for no limit
 */
public record Limits(
    int promptBytes,
    int uploadBytes,
    long uploadBytesPerDay,
    int agentMessageBytes,
    int queuedPrompts,
    int queuedBytes,
    int subscriptions,
    int requestsPerMinute,
    int sessionsPerUser,
    int freeDiskBytes,
    int delegationDepth,
    int children,
    @Nullable Long sessionOutputBytes,
    SessionLimits session) {

  public static final Limits DEFAULT = of(YamlSection.emptyFile().section("limits"));

  static Limits of(YamlSection limits) {
    return new Limits(
        limits.value("prompt").bytes(),
        limits.value("upload").bytes(),
        limits.value("uploadsPerDay").manyBytes(),
        limits.value("agentMessage").bytes(),
        limits.value("queuedPrompts").count(),
        limits.value("queuedBytes").bytes(),
        limits.value("subscriptions").count(),
        limits.value("requestsPerMinute").count(),
        limits.value("sessionsPerUser").count(),
        limits.value("freeDisk").bytes(),
        limits.value("delegationDepth").count(),
        limits.value("children").count(),
        limits.get("sessionOutput").map(YamlValue::manyBytes).orElse(null),
        SessionLimits.of(limits));
  }

  /** The most that a request may take: JSON can spell one byte of a prompt with six. */
  public int requestBytes() {
    return (int) Math.min(Integer.MAX_VALUE, 6L * promptBytes + (64 << 10));
  }
}
