package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a pull request from the published branch, or brings the session's own up to date.
 *
 * @param title by default the session's title
 * @param body the description; by default the agent's summary
 * @param base the branch to merge into; by default the branch that the session started from, or
 *     else the repository's default branch
 * @param draft opens the pull request as a draft
 * @param follow failed checks, review comments and conflicts go back to the session
 */
public record PullRequestOptions(
    @Nullable String title,
    @Nullable String body,
    @Nullable String base,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean draft,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean follow) {}
