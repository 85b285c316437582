package dev.drover.model.api;

/** The API that a git server has for its pull requests. Forgejo has Gitea's. */
public enum ForgeKind {
  GITHUB,
  GITLAB,
  GITEA
}
