package dev.drover.gateway.pullrequests;

import dev.drover.gateway.forge.Account;
import dev.drover.gateway.forge.Comment;
import dev.drover.gateway.forge.Forge;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the comments of people who may write to one repository, with few requests to its forge. */
final class WriteAccess {
  /** Only a refusal is remembered: leave to write is asked for each time that it counts. */
  private static final Duration MEMORY = Duration.ofMinutes(30);

  private static final int MAX_REMEMBERED = 1000;
  private static final int ASKED_EACH_POLL = 20;

  private final Map<Long, Instant> refusedAt = new HashMap<>();

  /** In a crowd of new authors, the later ones wait for the next poll. */
  Future<List<Comment>> ofWriters(List<Comment> comments, Forge forge, Instant now) {
    refusedAt.values().removeIf(at -> !now.isBefore(at.plus(MEMORY)));
    Set<Account> writers = new HashSet<>();
    Future<Void> asked = Future.succeededFuture();
    for (Account author :
        comments.stream()
            .map(Comment::author)
            .distinct()
            .filter(each -> !refusedAt.containsKey(each.id()))
            .limit(ASKED_EACH_POLL)
            .toList()) {
      asked =
          asked
              .compose(earlier -> forge.mayWrite(author))
              .map(
                  mayWrite -> {
                    if (mayWrite) {
                      writers.add(author);
                    } else if (refusedAt.size() < MAX_REMEMBERED) {
                      refusedAt.put(author.id(), now);
                    }
                    return null;
                  });
    }
    return asked.map(
        all -> comments.stream().filter(comment -> writers.contains(comment.author())).toList());
  }
}
