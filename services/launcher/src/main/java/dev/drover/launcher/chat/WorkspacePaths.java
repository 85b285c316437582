package dev.drover.launcher.chat;

import dev.drover.model.Daemons;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Completes paths from a workspace that may be far away, one directory at a time. */
final class WorkspacePaths {
  /** The Tabs that complete one name share a listing. A later one sees what the agent has made. */
  private static final Duration FRESH = Duration.ofSeconds(3);

  private static final int MAX_REQUESTS = 4;

  private record Listing(List<String> names, Instant time) {}

  private final Function<String, List<String>> read;
  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          0,
          MAX_REQUESTS,
          10,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          Daemons.named("drover-paths"));
  private String directory = "";
  private @Nullable CompletableFuture<Listing> listing;

  /** {@code read} gives the names in a directory, and may take long. */
  WorkspacePaths(Function<String, List<String>> read) {
    this.read = read;
  }

  /**
   * The paths that begin so. A directory ends with a slash, and one that cannot be read is empty.
   */
  CompletableFuture<List<String>> startingWith(String typed) {
    String parent = typed.substring(0, typed.lastIndexOf('/') + 1);
    String start = typed.substring(parent.length());
    return listingOf(parent)
        .thenApply(
            found ->
                found.names().stream()
                    .filter(
                        name ->
                            name.startsWith(start) && !(start.isEmpty() && name.startsWith(".")))
                    .map(name -> parent + name)
                    .toList());
  }

  private CompletableFuture<Listing> listingOf(String parent) {
    if (listing == null
        || !directory.equals(parent)
        || (listing.isDone() && listing.join().time().plus(FRESH).isBefore(Instant.now()))) {
      directory = parent;
      listing = namesIn(parent).thenApply(names -> new Listing(names, Instant.now()));
    }
    return listing;
  }

  private CompletableFuture<List<String>> namesIn(String parent) {
    try {
      return CompletableFuture.supplyAsync(() -> read.apply(parent.replaceFirst("/$", "")), threads)
          .exceptionally(unreadable -> List.of());
    } catch (RejectedExecutionException tooMany) {
      return CompletableFuture.completedFuture(List.of());
    }
  }
}
