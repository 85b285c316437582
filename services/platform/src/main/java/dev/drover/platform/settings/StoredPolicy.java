package dev.drover.platform.settings;

import dev.drover.model.api.Policy;

/** Defines a policy. */
public record StoredPolicy(int v, Policy policy) implements Setting {
  static final String KIND = "policy/";

  public static String keyOf(String id) {
    return KIND + id;
  }

  @Override
  public String key() {
    return keyOf(policy.id());
  }
}
