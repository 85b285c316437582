package dev.drover.gateway.audit;

import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Right;
import dev.drover.model.api.AuditPage;
import dev.drover.model.api.AuditQuery;

/** Audit trail. It records who changed the cluster's settings, tokens and credentials. */
public final class AuditOperations {
  /**
   * One request looks through at most 100,000 entries, so a page can be empty and still have a
   * {@code next}.
   */
  static final Operation<AuditQuery, AuditPage> AUDIT =
      Operation.get("audit", "/v1/audit", AuditQuery.class, AuditPage.class)
          .summary("Read who did what, newest first")
          .needs(Right.INSPECT_CLUSTER)
          .rpc("ReadAudit")
          .handledBy(AuditTopic.class, AuditTopic::read);

  private AuditOperations() {}
}
