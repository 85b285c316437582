package dev.drover.platform.config;

import java.net.URI;
import java.util.HashMap;
import java.util.Map;

/**
 * Where spans go, as OTLP over HTTP.
 *
 * @param endpoint the whole URL, which ends in {@code /v1/traces}
 */
public record TracingSettings(URI endpoint, Map<String, String> headers) {
  /** Leaves out the headers, which may hold a key. */
  @Override
  public String toString() {
    return endpoint.toString();
  }

  static TracingSettings of(YamlValue value) {
    YamlSection tracing = value.section();
    Map<String, String> headers = new HashMap<>();
    tracing.entries("headers").forEach((name, header) -> headers.put(name, header.secret()));
    String base =
        tracing.required("endpoint").httpUrl().toString().replaceFirst("(/v1/traces)?/*$", "");
    return new TracingSettings(URI.create(base + "/v1/traces"), headers);
  }
}
