package dev.drover.model.api;

import org.jspecify.annotations.Nullable;

/**
 * The GitHub App whose private key a git credential holds.
 *
 * @param id its App ID or its client ID
 * @param installation the App's installation; by default GitHub is asked for each repository's
 *     installation
 */
public record GitHubApp(String id, @Nullable Long installation) {}
