package dev.drover.client;

import dev.drover.model.api.Policy;
import java.util.List;

/** Keeps policies. */
public final class PoliciesClient {
  private static final String PATH = "/v1/policies";

  private record Policies(List<Policy> policies) {}

  private final Transport transport;

  PoliciesClient(Transport transport) {
    this.transport = transport;
  }

  public List<Policy> list() {
    return transport.get(PATH, Policies.class).policies();
  }

  public Policy get(String id) {
    return transport.get(path(id), Policy.class);
  }

  /** Makes it, or replaces one with the same id. */
  public Policy save(Policy policy) {
    return transport.post(PATH, policy, Policy.class);
  }

  /** Sessions that still name it ask a person. */
  public void remove(String id) {
    transport.delete(path(id));
  }

  /** What the policy would make of the call. Nothing runs. */
  public Policy.Ruling attempt(String id, Policy.Trial call) {
    return transport.post(path(id) + "/try", call, Policy.Ruling.class);
  }

  private static String path(String id) {
    return PATH + "/" + Transport.encode(id);
  }
}
