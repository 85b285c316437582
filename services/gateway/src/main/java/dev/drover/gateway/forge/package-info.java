/**
 * GitHub, GitLab and Gitea behind one interface: what Drover asks of them, and what they deliver.
 * Runs on the event loop.
 */
@NullMarked
package dev.drover.gateway.forge;

import org.jspecify.annotations.NullMarked;
