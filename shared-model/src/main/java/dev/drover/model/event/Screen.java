package dev.drover.model.event;

/**
 * A terminal as it is when it opens.
 *
 * @param term the value of TERM
 */
public record Screen(int columns, int rows, String term) {}
