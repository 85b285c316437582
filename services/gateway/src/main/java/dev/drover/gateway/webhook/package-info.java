/**
 * Webhooks: who wants to hear of which moments, and the sending of each at least once. All of it
 * runs on the event loop, apart from the ledger's reader and the HTTP client.
 */
@NullMarked
package dev.drover.gateway.webhook;

import org.jspecify.annotations.NullMarked;
