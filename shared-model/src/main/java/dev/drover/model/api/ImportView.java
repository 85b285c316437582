package dev.drover.model.api;

/**
 * A session that was imported.
 *
 * @param created this request has made it
 * @param unfinished some of its turns are not in its log yet. Importing again adds them.
 */
public record ImportView(SessionView session, boolean created, boolean unfinished) {}
