package dev.drover.model.api;

/**
 * The result of encrypting every secret with the primary key.
 *
 * @param keyId the key that every secret is now encrypted with
 * @param resealed how many secrets had another key before
 */
public record Rotation(String keyId, int resealed) {}
