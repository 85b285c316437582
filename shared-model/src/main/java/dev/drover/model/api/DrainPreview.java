package dev.drover.model.api;

import java.util.List;

/**
 * What draining a worker would do, as things stand.
 *
 * @param last no other worker takes sessions
 * @param stranded how many of its sessions no other live worker can take
 * @param reversible the worker can undo a drain. One of an earlier release must be restarted.
 * @param warnings these and other drawbacks, as sentences
 */
public record DrainPreview(boolean last, int stranded, boolean reversible, List<String> warnings) {}
