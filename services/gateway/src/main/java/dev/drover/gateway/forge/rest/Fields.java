package dev.drover.gateway.forge.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import dev.drover.gateway.forge.Account;
import dev.drover.gateway.forge.ForgeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the fields of a forge's JSON, each named by a JSON pointer. */
final class Fields {
  /** Stands for an account that has been deleted. No forge gives it any access. */
  static final Account GHOST = new Account(-1, "ghost");

  private Fields() {}

  /** Empty if it is missing or null. */
  static String text(JsonNode json, String pointer) {
    return json.at(pointer).asText("");
  }

  static @Nullable String textOrNull(JsonNode json, String pointer) {
    String text = text(json, pointer);
    return text.isBlank() ? null : text;
  }

  static String requiredText(JsonNode json, String pointer) {
    String text = text(json, pointer);
    if (text.isEmpty()) {
      throw lacks(pointer);
    }
    return text;
  }

  static long number(JsonNode json, String pointer) {
    if (!json.at(pointer).isIntegralNumber()) {
      throw lacks(pointer);
    }
    return json.at(pointer).asLong();
  }

  /** The first of these that has a line's number. */
  static @Nullable Integer line(JsonNode json, String... pointers) {
    return Stream.of(pointers)
        .map(pointer -> json.at(pointer).asInt())
        .filter(line -> line > 0)
        .findFirst()
        .orElse(null);
  }

  static Instant time(JsonNode json, String pointer) {
    try {
      return OffsetDateTime.parse(text(json, pointer)).toInstant();
    } catch (DateTimeParseException e) {
      throw lacks(pointer);
    }
  }

  static Account account(JsonNode user) {
    return user.isObject()
        ? new Account(number(user, "/id"), text(user, user.has("login") ? "/login" : "/username"))
        : GHOST;
  }

  static List<JsonNode> items(JsonNode array) {
    return Lists.newArrayList(array);
  }

  private static ForgeException lacks(String pointer) {
    return ForgeException.refused(
        "The forge's answer has no valid %s. Check that the git credential names the right kind of forge."
            .formatted(pointer.substring(1)));
  }
}
