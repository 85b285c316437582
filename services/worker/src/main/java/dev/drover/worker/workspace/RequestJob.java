package dev.drover.worker.workspace;

import java.util.concurrent.CompletableFuture;

/** The work on one request about a workspace. Any thread may call its methods. */
public interface RequestJob {
  /** Completes once the work has ended, with what the request's task says of its answer. */
  CompletableFuture<Object> result();

  /** A sentence on what it is doing, or is waiting for. */
  String doing();

  /** Ends its programs. The result then fails, unless it is too late for that. */
  void cancel();
}
