package dev.drover.worker.provision;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.SignInFormat;
import dev.drover.model.json.Json;
import dev.drover.worker.agents.Credential;
import dev.drover.worker.egress.HeldSecret;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A sign-in whose tokens stay outside the sandbox.
 *
 * @param credential the real file
 */
record HeldSignIn(
    SignInFormat format, Credential credential, ObjectNode file, SignInFormat.Token token) {
  /** Empty if the agent's CLI has to read this file itself. */
  static Optional<HeldSignIn> of(AgentDescriptor agent, Credential credential) {
    return Optional.ofNullable(agent.modelAccess().signInFormat())
        .filter(format -> format.path().equals(credential.path()))
        .flatMap(
            format ->
                credential
                    .json()
                    .flatMap(
                        file ->
                            format
                                .tokenIn(file)
                                .map(token -> new HeldSignIn(format, credential, file, token))));
  }

  static Optional<HeldSignIn> among(AgentDescriptor agent, List<Credential> credentials) {
    return credentials.stream().flatMap(credential -> of(agent, credential).stream()).findFirst();
  }

  /**
   * Those that go into the sandbox as they are. One that was caught half written may hold tokens.
   */
  static List<Credential> visibleAmong(AgentDescriptor agent, List<Credential> credentials) {
    return credentials.stream()
        .filter(credential -> agent.modelAccess().signInFormat() == null || credential.isWhole())
        .filter(credential -> of(agent, credential).isEmpty())
        .toList();
  }

  String placeholder() {
    return HeldSecret.placeholderFor(format.path());
  }

  /** The file that the sandbox gets. */
  byte[] disguised() {
    return Json.bytes(format.disguise(file, placeholder()));
  }

  boolean expiresBefore(Instant time) {
    return token.expiresAt() != null && token.expiresAt().isBefore(time);
  }

  /** Leaves out the tokens. */
  @Override
  public String toString() {
    return credential.path();
  }
}
