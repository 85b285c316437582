package dev.drover.gateway.forge;

/**
 * A pull request, which GitLab calls a merge request.
 *
 * @param title without the prefix by which GitLab and Gitea mark a draft
 * @param head the commit at the tip of its branch
 */
public record PullRequest(
    long number,
    String url,
    State state,
    boolean draft,
    Account author,
    String title,
    String body,
    String branch,
    String head,
    String base,
    Mergeability mergeability) {
  public enum State {
    OPEN,
    MERGED,
    CLOSED
  }

  /** Whether its branch conflicts with its base. A forge takes a while to find out. */
  public enum Mergeability {
    CLEAN,
    CONFLICTING,
    UNKNOWN
  }

  /** Asks for a pull request. */
  public record Proposal(String branch, String base, String title, String body, boolean draft) {}
}
