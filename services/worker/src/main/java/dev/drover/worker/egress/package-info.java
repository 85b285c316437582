/**
 * The egress proxy: a sandbox's only way out. It decides which hosts a session may reach, and adds
 * the secrets that the sandbox never holds. Each session's proxy lives on one Vert.x context; the
 * public classes may be called from any thread.
 */
@NullMarked
package dev.drover.worker.egress;

import org.jspecify.annotations.NullMarked;
