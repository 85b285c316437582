package dev.drover.client;

import dev.drover.model.api.NewSecret;
import dev.drover.model.api.Rotation;
import dev.drover.model.api.SecretView;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sets secrets, which can never be read back. */
public final class SecretsClient {
  private static final String PATH = "/v1/secrets";

  private record Secrets(List<SecretView> secrets) {}

  private final Transport transport;

  SecretsClient(Transport transport) {
    this.transport = transport;
  }

  /** With neither an agent nor a project, everyone's. */
  public List<SecretView> list(@Nullable String agent, @Nullable String project) {
    return transport.get(PATH, Secrets.class, "agent", agent, "project", project).secrets();
  }

  /** The caller's own, for one agent or for all. */
  public List<SecretView> listPersonal(@Nullable String agent) {
    return transport.get(PATH, Secrets.class, "agent", agent, "personal", "true").secrets();
  }

  public SecretView set(NewSecret secret) {
    return transport.post(PATH, secret, SecretView.class);
  }

  public void remove(String id) {
    transport.delete(PATH + "/" + Transport.encode(id));
  }

  /** Encrypts every secret with the gateway's primary key. */
  public Rotation rotate() {
    return transport.post(PATH + "/rotate", Map.of(), Rotation.class);
  }
}
