/**
 * What is known of each person: what the identity provider says, their profile, and their removal.
 * It runs on the event loop.
 */
@NullMarked
package dev.drover.gateway.users;

import org.jspecify.annotations.NullMarked;
