package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.SessionId;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an automation would do. Nothing has been stored or started.
 *
 * @param fires whether a run would start
 * @param reason why no run would start, or why the run would fail
 * @param forge the variable {@code forge}, as a filter and a template see it
 * @param continues the session that the prompt would go to
 * @param prompt the prompt, as the agent would get it
 * @param repo the repository that would be cloned
 * @param next the next five firings of its schedule
 */
public record AutomationPreview(
    boolean fires,
    @Nullable String reason,
    @Nullable JsonNode forge,
    @Nullable SessionId continues,
    @Nullable String prompt,
    @Nullable String title,
    @Nullable String repo,
    @Nullable String ref,
    @Nullable String branch,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Instant> next) {}
