package dev.drover.model.api;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;

/**
 * Asks what an automation would do. Give {@code automation} or {@code definition}.
 *
 * @param automation the id of a stored one
 * @param definition one that is checked as a save would check it, and is not stored
 * @param event the body of a delivery. With none, a trigger is only checked.
 * @param eventName what a forge's header calls it, such as {@code issues}; by default it is told
 *     from the body
 */
public record AutomationSample(
    @Nullable String automation,
    @Nullable Automation definition,
    @Nullable JsonNode event,
    @Nullable String eventName) {}
