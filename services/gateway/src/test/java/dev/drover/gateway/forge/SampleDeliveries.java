package dev.drover.gateway.forge;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.Resources;
import dev.drover.model.api.ForgeKind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;

/** The files under {@code deliveries} in the test resources. */
public final class SampleDeliveries {
  private SampleDeliveries() {}

  /** A fresh copy, which the caller may change. */
  public static ObjectNode of(ForgeKind kind, String type) {
    try {
      return (ObjectNode) new ObjectMapper().readTree(bytesOf(kind, type + ".json"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static byte[] bytesOf(ForgeKind kind, String file) throws IOException {
    return Resources.toByteArray(
        Resources.getResource("deliveries/" + kind.name().toLowerCase(Locale.ROOT) + "/" + file));
  }
}
