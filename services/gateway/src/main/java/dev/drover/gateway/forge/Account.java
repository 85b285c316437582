package dev.drover.gateway.forge;

/** A person or a bot on a forge. */
public record Account(long id, String login) {}
