/**
 * Opens a session's pull requests, and follows them: their feedback goes back to the session. Runs
 * on the event loop.
 */
@NullMarked
package dev.drover.gateway.pullrequests;

import org.jspecify.annotations.NullMarked;
