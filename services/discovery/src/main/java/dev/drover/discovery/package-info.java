/**
 * Has workers probe their agents, merges what they report into one catalog, and keeps the
 * capabilities topic equal to it. Heartbeats and results arrive on their readers' threads, and
 * share one lock.
 */
@NullMarked
package dev.drover.discovery;

import org.jspecify.annotations.NullMarked;
