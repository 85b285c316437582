package dev.drover.model.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a session's work, to put it into a checkout.
 *
 * @param have the full ids of up to 1,000 commits that the caller has, with their history. The pack
 *     leaves out what those hold.
 * @param conversation also give the files in which the agent keeps its conversation
 */
public record PullOptions(List<String> have, boolean conversation) {
  public static final int MAX_HAVE = 1000;

  public PullOptions(@Nullable List<String> have, boolean conversation) {
    this.have = have == null ? List.of() : List.copyOf(have);
    this.conversation = conversation;
  }
}
