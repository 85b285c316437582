package dev.drover.gateway.automations;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.forge.ForgeDeliveries;
import dev.drover.gateway.forge.ForgeEvent;
import dev.drover.model.Text;
import dev.drover.model.api.Automation;
import dev.drover.model.api.ForgeKind;
import dev.drover.model.api.Schedule;
import dev.drover.model.api.Trigger;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a firing is about.
 *
 * @param json the variable {@code event}
 * @param forge present if it is a forge's
 * @param isTrusted Drover has made it, as for a schedule
 */
record FiringEvent(JsonNode json, @Nullable ForgeEvent forge, boolean isTrusted) {
  private static final int MAX_LABELS = 50;
  private static final int MAX_LABEL_CHARS = 50;

  static FiringEvent delivered(Automation automation, JsonNode json, @Nullable String eventName) {
    return new FiringEvent(
        json,
        forgeOf(automation).map(kind -> ForgeDeliveries.read(kind, eventName, json)).orElse(null),
        false);
  }

  /** For a firing with no delivery. */
  static FiringEvent at(Automation automation, Instant time) {
    Schedule schedule = automation.schedule();
    if (schedule == null) {
      return delivered(automation, Json.object(), null);
    }
    ZonedDateTime local =
        time.truncatedTo(ChronoUnit.SECONDS).atZone(new CronSchedule(schedule).zone());
    return new FiringEvent(
        Json.object()
            .put("time", DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(local))
            .put("date", local.toLocalDate().toString()),
        null,
        true);
  }

  static Optional<ForgeKind> forgeOf(Automation automation) {
    return Optional.ofNullable(automation.trigger())
        .map(Trigger::kind)
        .filter(kind -> kind != Trigger.Kind.GENERIC)
        .map(kind -> ForgeKind.valueOf(kind.name()));
  }

  @Nullable JsonNode forgeVariable() {
    return forge == null ? null : Json.tree(ForgeVariable.of(forge));
  }

  Expression.Variables variables() {
    return Expression.Variables.of(json, forgeVariable());
  }

  /** What its run's record keeps of a forge's event. */
  RunRecord.@Nullable Source source() {
    return forge == null
        ? null
        : new RunRecord.Source(
            forge.type(),
            requireNonNullElse(forge.repository(), ""),
            forge.repository() == null ? null : forge.subject(),
            forge.url().matches("https?://\\p{Graph}{1,500}") ? forge.url() : null,
            forge.actor(),
            ForgeDeliveries.onlyListsLabels(json)
                ? forge.labels().stream()
                    .limit(MAX_LABELS)
                    .map(label -> Text.abbreviate(label, MAX_LABEL_CHARS))
                    .toList()
                : null);
  }

  /** With the commit of its pull request. */
  FiringEvent atCommit(String commit) {
    return new FiringEvent(json, Records.with(requireNonNull(forge), "commit", commit), isTrusted);
  }

  /** With none of these among the labels that it has added. */
  FiringEvent after(List<String> oldLabels) {
    return forge == null
        ? this
        : new FiringEvent(
            json,
            Records.with(
                forge,
                "added",
                forge.added().stream().filter(label -> !oldLabels.contains(label)).toList()),
            isTrusted);
  }
}
