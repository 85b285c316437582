package dev.drover.model.event;

/** A pull request on a forge. */
public record PullRequestLink(String url, long number) {}
