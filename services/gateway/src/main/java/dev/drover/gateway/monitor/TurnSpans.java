package dev.drover.gateway.monitor;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.Text;
import dev.drover.model.event.Check;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.session.Session;
import dev.drover.platform.config.TracingSettings;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.exporter.otlp.http.trace.OtlpHttpSpanExporter;
import io.opentelemetry.sdk.resources.Resource;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.BatchSpanProcessor;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Exports a finished turn as OpenTelemetry spans. They are made from the log, so a turn whose
 * worker died has them too. They hold names and times, and no prompt, command or output.
 */
public final class TurnSpans implements AutoCloseable {
  /** Past it, spans are dropped. */
  private static final int MAX_UNSENT = 8192;

  private final SdkTracerProvider provider;
  private final Tracer tracer;

  public TurnSpans(TracingSettings settings, String gateway, String version) {
    OtlpHttpSpanExporter exporter =
        OtlpHttpSpanExporter.builder()
            .setEndpoint(settings.endpoint().toString())
            .setHeaders(settings::headers)
            .build();
    provider =
        SdkTracerProvider.builder()
            .setResource(
                Resource.builder()
                    .put("service.name", "drover")
                    .put("service.version", version)
                    .put("service.instance.id", gateway)
                    .build())
            .addSpanProcessor(
                BatchSpanProcessor.builder(exporter)
                    .setMaxQueueSize(MAX_UNSENT)
                    .setScheduleDelay(Duration.ofSeconds(1))
                    .build())
            .build();
    tracer = provider.get("dev.drover", version);
  }

  void emit(Session session, ObservedTurn turn, Entry last, TurnCompleted completed) {
    Instant end = last.event().time();
    Span whole =
        begin("invoke_agent " + session.workingAgent(), parentOf(turn), turn.submitted)
            .setSpanKind(SpanKind.CLIENT)
            .setAttribute("gen_ai.operation.name", "invoke_agent")
            .setAttribute("gen_ai.agent.name", session.workingAgent())
            .setAttribute("gen_ai.conversation.id", session.id().value())
            .setAllAttributes(
                ModelAttributes.of(turn.provider, turn.requestedModel, completed.usage()))
            .setAttribute("drover.turn", turn.id.value())
            .setAttribute("drover.status", Metrics.labelOf(completed.status()))
            .setAttribute("drover.worker", requireNonNullElse(turn.worker, ""))
            .setAttribute("drover.epoch", last.event().epoch())
            .setAttribute("drover.seq", last.seq())
            .startSpan();
    Context within = Context.root().with(whole);
    finish(
        begin("queue", within, turn.submitted).startSpan(),
        turn.submitted,
        requireNonNullElse(turn.started, end),
        null);
    turn.tools.forEach(
        (call, tool) ->
            finish(
                begin("execute_tool " + tool.name(), within, tool.start())
                    .setAttribute("gen_ai.operation.name", "execute_tool")
                    .setAttribute("gen_ai.tool.name", tool.name())
                    .setAttribute("gen_ai.tool.call.id", call)
                    .setAttribute("drover.status", requireNonNullElse(tool.status(), "unfinished"))
                    .startSpan(),
                tool.start(),
                requireNonNullElse(tool.end(), end),
                "failed".equals(tool.status()) ? "tool_failed" : null));
    if (turn.checkStarted != null) {
      Check check = completed.check();
      finish(
          begin("check", within, turn.checkStarted)
              .setAttribute("drover.attempt", turn.attempt)
              .setAttribute(
                  "drover.status", check == null ? "unfinished" : Metrics.labelOf(check.status()))
              .startSpan(),
          turn.checkStarted,
          end,
          check != null && !check.passed() ? "check_failed" : null);
    }
    finish(whole, turn.submitted, end, errorTypeOf(completed));
  }

  /** Null unless the turn went wrong. */
  private static @Nullable String errorTypeOf(TurnCompleted completed) {
    if (completed.status() == TurnStatus.SUCCEEDED
        || completed.status() == TurnStatus.INTERRUPTED) {
      return null;
    }
    return completed.error() == null
        ? Metrics.labelOf(completed.status())
        : Text.oneLine(completed.error().code(), 100);
  }

  @Override
  public void close() {
    provider.shutdown().join(3, TimeUnit.SECONDS);
  }

  private SpanBuilder begin(String name, Context parent, Instant start) {
    return tracer.spanBuilder(name).setParent(parent).setStartTimestamp(start);
  }

  /** The two times may be from two machines' clocks. */
  private static void finish(Span span, Instant start, Instant end, @Nullable String errorType) {
    if (errorType != null) {
      span.setStatus(StatusCode.ERROR).setAttribute("error.type", errorType);
    }
    span.end(end.isBefore(start) ? start : end);
  }

  private static Context parentOf(ObservedTurn turn) {
    String[] parts = requireNonNullElse(turn.traceparent, "").split("-", -1);
    return parts.length != 4 || !parts[3].matches("[0-9a-f]{2}")
        ? Context.root()
        : Context.root()
            .with(
                Span.wrap(
                    SpanContext.createFromRemoteParent(
                        parts[1],
                        parts[2],
                        TraceFlags.fromHex(parts[3], 0),
                        TraceState.getDefault())));
  }
}
