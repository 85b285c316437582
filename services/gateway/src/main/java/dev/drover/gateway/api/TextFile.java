package dev.drover.gateway.api;

/** A reply that HTTP sends as a download. */
public record TextFile(String name, String text) {}
