/**
 * What teams and their members have spent, kept apart from the sessions, and the budgets that it is
 * held against. It lives on the event loop.
 */
@NullMarked
package dev.drover.gateway.ledger;

import org.jspecify.annotations.NullMarked;
