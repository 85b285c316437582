package dev.drover.gateway.forge;

/** An issue or a pull request. GitLab numbers the two kinds apart. */
public record Subject(Kind kind, long number) {
  public enum Kind {
    ISSUE,
    PULL_REQUEST
  }

  public static Subject issue(long number) {
    return new Subject(Kind.ISSUE, number);
  }

  public static Subject pullRequest(long number) {
    return new Subject(Kind.PULL_REQUEST, number);
  }
}
