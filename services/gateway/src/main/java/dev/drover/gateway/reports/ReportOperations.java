package dev.drover.gateway.reports;

import static dev.drover.gateway.api.Operation.Trait.IGNORES_UNKNOWN_FIELDS;
import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.AboutSession;
import dev.drover.gateway.api.NoFields;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Right;
import dev.drover.model.SessionId;
import dev.drover.model.api.SearchPage;
import dev.drover.model.api.UsageReport;
import dev.drover.model.event.Blob;
import org.jspecify.annotations.Nullable;

/** Reports. Usage, search, transcripts and traces of sessions, and a gateway's counters. */
public final class ReportOperations {
  /**
   * Asks for a transcript.
   *
   * @param format by default {@code markdown}
   */
  record Export(SessionId session, Exporter.@Nullable Format format) implements AboutSession {}

  /**
   * Asks for a session's timeline.
   *
   * @param rejected also read its rejected records from Kafka
   */
  record TraceQuery(SessionId session, boolean rejected) implements AboutSession {}

  static final Operation<UsageQuery, UsageReport> USAGE =
      Operation.get("usage", "/v1/usage", UsageQuery.class, UsageReport.class)
          .summary("Sum up tokens and cost")
          .needs(Right.SIGNED_IN)
          .rpc("GetUsage")
          .handledBy(Reports.class, Reports::usage);

  static final Operation<SearchQuery, SearchPage> SEARCH =
      Operation.get("search", "/v1/search", SearchQuery.class, SearchPage.class)
          .summary("Search all transcripts")
          .needs(Right.SIGNED_IN)
          .handledBy(Reports.class, Reports::search);

  static final Operation<Export, Blob> EXPORT =
      Operation.get("export", "/v1/sessions/{session}/export", Export.class, Blob.class)
          .summary("Get the transcript as a file")
          .needs(Right.READ_SESSION)
          .produces("text/markdown", "application/jsonl")
          .handledBy(
              Exporter.class,
              (exporter, in, call) ->
                  exporter.export(
                      in.session(),
                      requireNonNullElse(in.format(), Exporter.Format.MARKDOWN),
                      call));

  static final Operation<TraceQuery, Traces.Trace> TRACE =
      Operation.get("trace", "/v1/sessions/{session}/trace", TraceQuery.class, Traces.Trace.class)
          .summary("Get a session's timeline and its place in Kafka")
          .needs(Right.READ_SESSION)
          .withoutRpc()
          .handledBy(
              Traces.class,
              (traces, in, call) -> traces.trace(in.session(), in.rejected(), call.requester()));

  public static final Operation<NoFields, GatewayInfo.Info> INFO =
      Operation.get("info", "/v1/info", NoFields.class, GatewayInfo.Info.class)
          .summary("Describe this gateway")
          .needs(Right.SIGNED_IN)
          .traits(IGNORES_UNKNOWN_FIELDS)
          .withoutRpc()
          .handledBy(GatewayInfo.class, (gateway, in, call) -> succeededFuture(gateway.info()));

  static final Operation<NoFields, GatewayInfo.Stats> STATS =
      Operation.get("stats", "/v1/stats", NoFields.class, GatewayInfo.Stats.class)
          .summary("Get this gateway's counters")
          .needs(Right.SIGNED_IN)
          .withoutRpc()
          .handledBy(GatewayInfo.class, (gateway, in, call) -> gateway.stats());

  private ReportOperations() {}
}
