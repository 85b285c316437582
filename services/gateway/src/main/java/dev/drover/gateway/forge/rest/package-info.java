/**
 * The REST clients of GitHub, GitLab and Gitea. It depends on the package {@code forge}, so no
 * class of that package may use it. Runs on the event loop, and parses answers off it.
 */
@NullMarked
package dev.drover.gateway.forge.rest;

import org.jspecify.annotations.NullMarked;
