package dev.drover.client;

import dev.drover.model.api.ImportList;
import dev.drover.model.api.ImportView;
import dev.drover.model.api.NewImport;
import java.util.List;

/** Sessions that go on from a conversation of an agent's plain CLI. */
public final class ImportsClient {
  private static final String PATH = "/v1/imports";

  private final Transport transport;

  ImportsClient(Transport transport) {
    this.transport = transport;
  }

  /** The caller's sessions of that conversation, the one with the latest turns first. */
  public List<ImportView> of(String conversation) {
    return transport.get(PATH + "/" + Transport.encode(conversation), ImportList.class).imports();
  }

  /** Gives the session that the caller has of that conversation already, or else makes one. */
  public ImportView create(NewImport asked) {
    return transport.post(PATH, asked, ImportView.class);
  }
}
