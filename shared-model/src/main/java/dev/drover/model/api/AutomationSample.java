package dev.drover.model.api;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;

/**
 * Asks what an automation would do. Give {@code automation} or {@code definition}.
 *
 * @param automation the id of a stored automation
 * @param definition an automation that is not stored. A wrong definition gets the error that a save
 *     would get.
 * @param event the body of a delivery. With none, a trigger is only checked.
 * @param eventName what a forge's header calls it, such as {@code issues}; by default it is told
 *     from the body
 */
public record AutomationSample(
    @Nullable String automation,
    @Nullable Automation definition,
    @Nullable JsonNode event,
    @Nullable String eventName) {}
