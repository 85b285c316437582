/** Signs in to forges with the stored git credentials. Runs on the event loop. */
@NullMarked
package dev.drover.gateway.forge.login;

import org.jspecify.annotations.NullMarked;
