package dev.drover.launcher.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.api.BatchItem;
import dev.drover.model.api.BatchView;
import dev.drover.model.json.Json;

/** Batches as a gateway would report them. */
final class Samples {
  private Samples() {}

  /** In the JSON, single quotes stand for double ones. */
  private static ObjectNode json(String text) {
    return Json.parseObject(text.replace('\'', '"').getBytes(UTF_8));
  }

  static BatchItem item(int index, String fields) {
    ObjectNode item =
        json(
            "{'index':%1$d,'work':%1$d,'key':'k%1$d','task':'s_%1$d','usage':{}}".formatted(index));
    return Json.convert(item.setAll(json("{" + fields + "}")), BatchItem.class);
  }

  static BatchView batch(String fields, BatchItem... items) {
    ObjectNode batch =
        json(
            "{'id':'b_1','title':'t','owner':'o','createdAt':'2026-01-01T00:00:00Z','status':'finished','done':true,'usage':{}}");
    batch.set("items", Json.tree(items));
    return Json.convert(batch.setAll(json("{" + fields + "}")), BatchView.class);
  }
}
