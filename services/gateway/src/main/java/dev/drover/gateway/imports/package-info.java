/**
 * Makes sessions of conversations that began in an agent's plain CLI. Requests are handled on the
 * event loop, and archives are read on threads of their own.
 */
@NullMarked
package dev.drover.gateway.imports;

import org.jspecify.annotations.NullMarked;
