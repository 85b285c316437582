package dev.drover.gateway.fleet;

import dev.drover.model.session.Session;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.StoredSecret;
import dev.drover.platform.settings.StoredSettings;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Says what a person lends when they let another control their session. That is all of their
 * personal credentials, as whoever controls a session can hand it to any agent. Pure.
 */
final class LentCredentials {
  private LentCredentials() {}

  /** Empty if the owner has none. The session may move to any of the {@code workers}. */
  static Optional<String> warningOf(
      String owner, String user, StoredSettings stored, List<Member> workers) {
    List<StoredSecret> lent =
        stored.secrets().stream().filter(secret -> owner.equals(secret.name().owner())).toList();
    if (lent.isEmpty() || user.equals(owner)) {
      return Optional.empty();
    }
    List<Member> possible = workers.stream().filter(Member::takesPersonalCredentials).toList();
    List<StoredSecret> readable =
        lent.stream()
            .filter(
                secret ->
                    possible.isEmpty()
                        || !possible.stream().allMatch(worker -> keepsOutside(worker, secret)))
            .toList();
    String borrower = user.equals(Session.EVERYONE) ? "Every member" : user;
    return Optional.of(
        "%s can now use %s's personal credentials through this session: %s. "
                .formatted(borrower, owner, namesOf(lent))
            + (readable.isEmpty()
                ? "They stay outside its sandbox, so they cannot be read."
                : "They can also read %s, which the egress proxy does not hold. Replace %s once the share has ended."
                    .formatted(namesOf(readable), readable.size() == 1 ? "it" : "those")));
  }

  private static boolean keepsOutside(Member worker, StoredSecret secret) {
    WorkerReport.WorkerSetup setup = worker.report().setup();
    String agent = secret.name().agent();
    if (agent == null) {
      // Only git that runs outside the sandbox is given a git credential.
      return !setup.sandboxes().contains("host");
    }
    // A secret with hosts goes to no worker without a proxy.
    return !secret.hosts().isEmpty()
        || worker
            .report()
            .offer(agent)
            .map(offer -> offer.cli().ownKeys())
            .map(own -> own.held().contains(secret.name().label()))
            .orElse(true);
  }

  private static String namesOf(List<StoredSecret> secrets) {
    return secrets.stream()
        .map(StoredSecret::name)
        .map(
            name ->
                name.git()
                    ? "the git credential " + name.label()
                    : (name.file() ? "the sign-in" : name.label()) + " of " + name.agent())
        .distinct()
        .sorted()
        .collect(Collectors.joining(", "));
  }
}
