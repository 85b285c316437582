/**
 * Who is calling: named tokens, sign-in links, tickets and OpenID Connect. It runs on the event
 * loop, and speaks to an identity provider on threads of its own.
 */
@NullMarked
package dev.drover.gateway.access;

import org.jspecify.annotations.NullMarked;
