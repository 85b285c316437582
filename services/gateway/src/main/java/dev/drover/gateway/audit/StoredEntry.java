package dev.drover.gateway.audit;

import dev.drover.model.api.AuditEntry;

/** A record of the audit topic, whose key is the entry's user. */
record StoredEntry(int v, AuditEntry entry) {
  static final int FORMAT = 1;
}
