package dev.drover.gateway.forge.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.primitives.Longs;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.net.http.HttpHeaders;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A forge's answer to one request.
 *
 * @param body only the end, for a log
 * @param json missing if the body is no JSON
 */
@SuppressWarnings("ArrayRecordComponent") // Answers are never compared.
record Answer(int status, HttpHeaders headers, byte[] body, JsonNode json) {
  /** Parses the body, so it is not for the event loop. */
  static Answer of(int status, HttpHeaders headers, byte[] body) {
    try {
      return new Answer(status, headers, body, Json.mapper().readTree(body));
    } catch (IOException e) {
      return new Answer(status, headers, body, MissingNode.getInstance());
    }
  }

  boolean succeeded() {
    return status / 100 == 2;
  }

  Optional<String> header(String name) {
    return headers.firstValue(name);
  }

  Optional<Long> number(String header) {
    return header(header).map(String::strip).map(Longs::tryParse);
  }

  /** This answer again, with the rate limit of the 304 that has confirmed it. */
  Answer confirmedBy(Answer unchanged) {
    Map<String, List<String>> merged = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Stream.of("Link", "X-Total-Count").forEach(name -> merged.put(name, headers.allValues(name)));
    merged.putAll(unchanged.headers.map());
    return new Answer(status, HttpHeaders.of(merged, (name, value) -> true), body, json);
  }

  /** Where it redirects to, as it was sent. */
  Optional<String> location() {
    return status / 100 == 3 ? header("Location") : Optional.empty();
  }
}
