package dev.drover.launcher.program;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.json.Json;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.Logger;
import org.slf4j.Marker;
import org.slf4j.event.KeyValuePair;
import org.slf4j.event.Level;
import org.slf4j.event.LoggingEvent;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.simple.SimpleServiceProvider;
import org.slf4j.spi.LoggingEventAware;

/** Writes each log record as one line of JSON. The levels are those of the plain log. */
public final class JsonLogs extends SimpleServiceProvider {
  private static final String SESSIONS_LEVEL = "org.slf4j.simpleLogger.log.dev.drover.sessions";

  /** Call it before anything logs. */
  public static void choose(String format) {
    if (format.equalsIgnoreCase("json")) {
      System.setProperty("slf4j.provider", JsonLogs.class.getName());
      System.setProperty("slf4j.internal.verbosity", "WARN");
      System.getProperties().putIfAbsent(SESSIONS_LEVEL, "info");
    } else if (!format.isEmpty() && !format.equalsIgnoreCase("text")) {
      throw new UsageException("DROVER_LOG_FORMAT must be text or json.");
    }
  }

  @Override
  public ILoggerFactory getLoggerFactory() {
    return name -> new JsonLogger(super.getLoggerFactory().getLogger(name));
  }

  private static final class JsonLogger extends LegacyAbstractLogger implements LoggingEventAware {
    private final transient Logger levels;

    JsonLogger(Logger levels) {
      this.levels = levels;
      this.name = levels.getName();
    }

    @Override
    public boolean isTraceEnabled() {
      return levels.isTraceEnabled();
    }

    @Override
    public boolean isDebugEnabled() {
      return levels.isDebugEnabled();
    }

    @Override
    public boolean isInfoEnabled() {
      return levels.isInfoEnabled();
    }

    @Override
    public boolean isWarnEnabled() {
      return levels.isWarnEnabled();
    }

    @Override
    public boolean isErrorEnabled() {
      return levels.isErrorEnabled();
    }

    @Override
    public void log(LoggingEvent event) {
      write(
          event.getLevel(),
          MessageFormatter.basicArrayFormat(event.getMessage(), event.getArgumentArray()),
          requireNonNullElse(event.getKeyValuePairs(), List.of()),
          event.getThrowable());
    }

    @Override
    protected @Nullable String getFullyQualifiedCallerName() {
      return null;
    }

    @Override
    protected void handleNormalizedLoggingCall(
        Level level,
        @Nullable Marker marker,
        String pattern,
        Object @Nullable [] arguments,
        @Nullable Throwable cause) {
      write(level, MessageFormatter.basicArrayFormat(pattern, arguments), List.of(), cause);
    }

    private void write(
        Level level, String message, List<KeyValuePair> fields, @Nullable Throwable cause) {
      ObjectNode line =
          Json.object()
              .putPOJO("time", Instant.now())
              .put("level", level.name())
              .put("logger", name)
              .put("message", message);
      fields.forEach(field -> line.putPOJO(field.key, field.value));
      if (cause != null) {
        StringWriter trace = new StringWriter();
        cause.printStackTrace(new PrintWriter(trace));
        line.put("error", trace.toString());
      }
      System.err.println(Json.text(line));
    }
  }
}
