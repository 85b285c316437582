package dev.drover.worker.limits;

import dev.drover.model.event.Failure;

/**
 * A limit that a session has passed, in sentences for its users.
 *
 * @param cause names the limit and its value
 */
public record Breach(String cause, String advice) {
  static Breach ofMemory(long limit) {
    return new Breach(
        "The session's memory passed limits.sessionMemory (%s).".formatted(Sizes.describe(limit)),
        "Have the agent use less");
  }

  static Breach ofContainerMemory(long limit, long used) {
    return new Breach(
        "The worker's container was close to its memory limit (%s), and this session held the most (%dMiB)."
            .formatted(Sizes.describe(limit), used >> 20),
        "Have the agent use less");
  }

  static Breach ofProcesses(int limit) {
    return new Breach(
        "The number of the session's processes passed limits.sessionProcesses (%d)."
            .formatted(limit),
        "Have the agent run fewer at once");
  }

  static Breach ofThreads(int limit) {
    return new Breach(
        "The session passed the %d processes and threads that limits.sessionProcesses (%d) allows together."
            .formatted(Threads.allowedWith(limit), limit),
        "Have the agent run fewer at once");
  }

  static Breach ofDisk(long limit, long used) {
    return new Breach(
        "The session's files passed limits.sessionDisk (%s), and take %dMiB."
            .formatted(Sizes.describe(limit), Math.round(used / (double) (1 << 20))),
        "Have the agent delete files before it writes more");
  }

  public Failure failure() {
    return new Failure(
        Failure.RESOURCE_LIMIT,
        "%s Its processes were killed, and its files are kept. %s, or raise the limit on the workers."
            .formatted(cause, advice));
  }
}
