package dev.drover.worker.provision;

import static java.util.Objects.requireNonNullElse;

import dev.drover.agent.sandbox.Sandbox;
import dev.drover.model.SessionId;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Skills;
import dev.drover.model.event.Workspace;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.Surroundings;
import dev.drover.worker.workspace.Workspaces;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The booking of each session. That of a sandboxed one is kept on the disk, so that no later work
 * on its files runs outside the sandbox.
 */
public final class Bookings {
  private record Kept(
      String agent, @Nullable String project, String sandbox, Workspace workspace) {}

  private final Workspaces workspaces;
  private final Provisioner provisioner;

  public Bookings(Workspaces workspaces, Provisioner provisioner) {
    this.workspaces = workspaces;
    this.provisioner = provisioner;
  }

  public Booking of(SessionId session, Settings settings) {
    Booking booking = book(session, settings);
    return provisioner.delegates().tokenOf(session).map(booking::withToken).orElse(booking);
  }

  private Booking book(SessionId session, Settings settings) {
    Optional<Kept> before = kept(session);
    Skills skills = requireNonNullElse(settings.skills(), Skills.NONE);
    Sandbox.Kind kind = before.isPresent() ? null : provisioner.sandboxFor(settings.sandbox());
    if (kind == Sandbox.Kind.HOST) {
      return new Booking(
          settings.agent(),
          settings.project(),
          null,
          workspaces.sandboxOf(session),
          List.of(),
          skills);
    }
    Kept now =
        new Kept(
            settings.agent(),
            settings.project(),
            before.map(Kept::sandbox).orElse(String.valueOf(kind)),
            settings.workspace());
    if (!before.equals(Optional.of(now))) {
      Disk.writeAtomically(fileOf(session), Json.bytes(now), false);
    }
    return bookingOf(session, now, skills);
  }

  /**
   * For a job on the session's workspace. {@code earlier} are secrets that its agent was given
   * before.
   */
  public Surroundings surroundingsOf(SessionId session, Settings settings, Secrets earlier) {
    return surroundingsOf(session, of(session, settings), earlier);
  }

  /** For a job that clears a session's files away, whose settings are not to be had. */
  public Surroundings surroundingsOf(SessionId session) {
    return kept(session)
        .map(kept -> surroundingsOf(session, bookingOf(session, kept, Skills.NONE), Secrets.NONE))
        .orElseGet(provisioner::neutral);
  }

  private Surroundings surroundingsOf(SessionId session, Booking booking, Secrets earlier) {
    Surroundings now = provisioner.after(booking);
    return new Surroundings(
        now.environment(),
        earlier.and(now.secrets()),
        now.confinement() == null ? null : now.confinement().and(workspaces.scratchOf(session)));
  }

  private Optional<Kept> kept(SessionId session) {
    return Optional.of(fileOf(session))
        .filter(Files::exists)
        .map(file -> Json.read(Disk.read(file), Kept.class));
  }

  private Booking bookingOf(SessionId session, Kept kept, Skills skills) {
    return new Booking(
        kept.agent(),
        kept.project(),
        kept.sandbox(),
        workspaces.sandboxOf(session),
        workspaces.placesOf(session, kept.workspace()),
        skills);
  }

  private Path fileOf(SessionId session) {
    return workspaces.sandboxOf(session).resolve("booking.json");
  }
}
