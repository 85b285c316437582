package dev.drover.model.api;

import java.util.List;

/** A session's pull requests, by their numbers. */
public record PullRequestList(List<PullRequestView> pullRequests) {}
