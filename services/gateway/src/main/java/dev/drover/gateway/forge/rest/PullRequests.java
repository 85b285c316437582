package dev.drover.gateway.forge.rest;

import dev.drover.gateway.forge.PullRequest;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Chooses among the pull requests of one branch. */
final class PullRequests {
  private PullRequests() {}

  /** The first that is open, else the newest. */
  static Optional<PullRequest> current(List<PullRequest> all) {
    return all.stream()
        .filter(each -> each.state() == PullRequest.State.OPEN)
        .min(Comparator.comparing(PullRequest::number))
        .or(() -> all.stream().max(Comparator.comparing(PullRequest::number)));
  }

  /** The open ones to that base, oldest first. */
  static List<PullRequest> openTo(String base, List<PullRequest> all) {
    return all.stream()
        .filter(each -> each.state() == PullRequest.State.OPEN && each.base().equals(base))
        .sorted(Comparator.comparing(PullRequest::number))
        .toList();
  }
}
