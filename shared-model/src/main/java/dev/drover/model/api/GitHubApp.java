package dev.drover.model.api;

import org.jspecify.annotations.Nullable;

/**
 * The GitHub App whose private key a git credential holds.
 *
 * @param id its App ID or its client ID
 * @param installation by default, GitHub is asked for that of each repository
 */
public record GitHubApp(String id, @Nullable Long installation) {}
