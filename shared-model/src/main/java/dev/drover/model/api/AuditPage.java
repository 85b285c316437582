package dev.drover.model.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Entries of the audit trail, newest first.
 *
 * @param next the cursor of the following page. A page may be short or empty, and still have one.
 */
public record AuditPage(List<AuditEntry> entries, @Nullable String next) {}
