package dev.drover.gateway.fleet;

import dev.drover.model.session.Session;
import dev.drover.platform.members.Member;
import dev.drover.platform.settings.StoredSettings;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What is refused, and what the owner is told, when a session is shared or handed to a user. */
public final class ShareChecks {
  private final Supplier<List<Member>> liveWorkers;
  private final Supplier<StoredSettings> stored;

  ShareChecks(Supplier<List<Member>> liveWorkers, Supplier<StoredSettings> stored) {
    this.liveWorkers = liveWorkers;
    this.stored = stored;
  }

  /** What the session's owner should know before they let this user control it. */
  public Optional<String> warningOnControl(Session session, String user) {
    return Stream.of(
            ShareRecipient.warningOnControl(user, stored.get()),
            LentCredentials.warningOf(session.by(), user, stored.get(), liveWorkers.get()))
        .flatMap(Optional::stream)
        .reduce((first, second) -> first + " " + second);
  }

  /**
   * Refuses a word such as {@code viewer} in the place of the user that a session is shared with.
   */
  public void admitRecipient(String user) {
    ShareRecipient.check(user, stored.get());
  }
}
