package dev.drover.model.api;

/**
 * A session that was imported.
 *
 * @param created this request made the session
 * @param unfinished some of the turns are not in the session's log yet. Importing again adds them.
 */
public record ImportView(SessionView session, boolean created, boolean unfinished) {}
