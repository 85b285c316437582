package dev.drover.model.event;

import java.time.Instant;

/** A command or a subagent that goes on beside the agent's turns. */
public record BackgroundJob(String id, String title, Instant startedAt) {}
