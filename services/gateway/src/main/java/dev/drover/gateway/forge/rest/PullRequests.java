package dev.drover.gateway.forge.rest;

import dev.drover.gateway.forge.PullRequest;
import io.vertx.core.Future;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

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

  /**
   * For a forge that has refused to open a pull request: the one that is open already, if that was
   * why.
   *
   * @param ofBranch all from the proposal's branch
   * @param refusal the failure to give otherwise
   */
  static Future<PullRequest> alreadyOpen(
      PullRequest.Proposal proposal,
      Future<List<PullRequest>> ofBranch,
      Supplier<Future<PullRequest>> refusal) {
    return ofBranch.compose(
        all ->
            openTo(proposal.base(), all).stream()
                .findFirst()
                .map(Future::succeededFuture)
                .orElseGet(refusal));
  }

  /** The open ones to that base, oldest first. */
  static List<PullRequest> openTo(String base, List<PullRequest> all) {
    return all.stream()
        .filter(each -> each.state() == PullRequest.State.OPEN && each.base().equals(base))
        .sorted(Comparator.comparing(PullRequest::number))
        .toList();
  }
}
