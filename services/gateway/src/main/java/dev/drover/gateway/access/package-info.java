/** Who is calling: named tokens, sign-in links, tickets and OpenID Connect. */
@NullMarked
package dev.drover.gateway.access;

import org.jspecify.annotations.NullMarked;
