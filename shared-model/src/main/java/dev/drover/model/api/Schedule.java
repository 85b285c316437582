package dev.drover.model.api;

import org.jspecify.annotations.Nullable;

/**
 * When an automation fires.
 *
 * @param cron minute, hour, day of the month, month and day of the week
 * @param timezone such as {@code Europe/Berlin}; by default UTC
 */
public record Schedule(String cron, @Nullable String timezone) {}
