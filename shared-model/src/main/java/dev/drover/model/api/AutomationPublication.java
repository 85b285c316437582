package dev.drover.model.api;

import org.jspecify.annotations.Nullable;

/**
 * How an automation publishes its task's work. Its texts are templates. A clone's branch is pushed.
 *
 * @param branch the start of the name, which gains the number and a part of the run's id;
 *     by default {@code drover/} and the automation's id
 * @param message by default the task's title and a list of the changed files
 */
public record AutomationPublication(
    @Nullable String branch, @Nullable String message, @Nullable PullRequestOptions pullRequest) {}
