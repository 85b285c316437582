package dev.drover.launcher.pull;

import static java.util.Objects.requireNonNull;

import dev.drover.agent.internal.NativeCli;
import dev.drover.launcher.local.LocalGit;
import dev.drover.model.SessionId;
import dev.drover.model.api.PullOptions;
import dev.drover.model.api.SessionWork;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One pull of a session's commits and files. {@link #prepare} checks everything and changes
 * nothing; {@link #apply} then writes the files, the index and HEAD, in that order. So a pull that
 * is cut short is finished by the next.
 */
final class Pull implements AutoCloseable {
  /**
   * What the user asks for.
   *
   * @param original the session that this one is a fork of
   * @param worktree a new or empty directory, or the top of a checkout
   * @param branch a new one to check out, at the session's HEAD
   */
  record Request(
      SessionId session,
      @Nullable SessionId original,
      @Nullable Path worktree,
      @Nullable String branch,
      boolean conversation) {
    /** The session, and then its original. */
    Stream<SessionId> sessions() {
      return Stream.concat(Stream.of(session), Stream.ofNullable(original));
    }
  }

  private final UserMachine user;
  private final Destination destination;
  private final Checkout checkout;
  private final SessionWork work;
  private final Intake intake;
  private final LfsStore lfs;
  private final SyncRefs refs;
  private @Nullable PullPlan plan;
  private Set<String> ignored = Set.of();
  private boolean hasBegunWriting;

  private Pull(UserMachine user, Destination destination, SessionWork work, SessionId session) {
    this.user = user;
    this.destination = destination;
    this.work = work;
    this.checkout = destination.open(work);
    this.intake = new Intake(checkout);
    this.lfs = new LfsStore(checkout);
    this.refs = new SyncRefs(checkout, session);
  }

  /** Throws if the work is unsound, or if it cannot be had without loss to the user. */
  static Pull prepare(UserMachine user, Request request, WorkSource source) {
    Destination destination = Destination.choose(user, request);
    SessionWork work =
        source.ask(new PullOptions(destination.sampleOfCommits(), request.conversation()));
    Intake.checkForm(work);
    Pull pull = new Pull(user, destination, work, request.session());
    try {
      pull.intake.receive(work, source);
      if (work.lfs() != null) {
        pull.lfs.receive(work.lfs(), source, pull.intake.scratch());
      }
      pull.plan =
          new PullPlanner(pull.checkout, destination.isNew(), pull.intake, work, request)
              .plan(pull.lfs, user.environment());
      pull.ignored =
          IgnoredFiles.among(pull.plan.files().deletions(), work, source, pull.intake.scratch());
      return pull;
    } catch (RuntimeException e) {
      pull.close();
      throw e;
    }
  }

  SessionWork work() {
    return work;
  }

  Checkout checkout() {
    return checkout;
  }

  SyncRefs refs() {
    return refs;
  }

  /** Returns what the user should know. */
  PullReport apply() {
    PullPlan due = requireNonNull(plan);
    LocalGit git = checkout.git();
    hasBegunWriting = true;
    intake.accept();
    lfs.accept();
    refs.setOwn(due.ownFiles(), due.ownHead());
    new WrittenPaths(checkout).add(due.files().writes(), Tree.of(git, due.ownFiles()));

    WorkingFiles files = new WorkingFiles(checkout, due.local(), Links.followed(user.directory()));
    Set<String> spared = files.apply(due.files(), due.sides().committed(), ignored, due.content());
    due.submodules().keySet().forEach(files::makeDirectory);
    if (due.move().moves()) {
      git.fields(due.index().lines(work.files().length()), "update-index", "-z", "--index-info");
      moveHead(due, requireNonNull(work.head()));
    }
    git.ask("update-index", "-q", "--ignore-submodules", "--refresh");
    refs.setFiles(work.files(), due.heads().session());
    return new PullReport(checkout, work, due, spared, refs.filesRef());
  }

  /** Comes after {@link #apply}. They count as changed until they are approved. */
  SortedSet<String> changedSettings(List<NativeCli> clis) {
    PullPlan done = requireNonNull(plan);
    return AgentSettings.changed(
        checkout, Tree.of(checkout.git(), done.ownFiles()), done.sides().wanted(), clis);
  }

  void approveSettings(Set<String> listed) {
    new WrittenPaths(checkout).approve(listed);
    refs.setOwn(work.files(), requireNonNull(plan).ownHead());
  }

  @Override
  public void close() {
    intake.close();
    if (!hasBegunWriting) {
      destination.abandon();
    }
  }

  private void moveHead(PullPlan due, String to) {
    LocalGit git = checkout.git();
    String from = due.heads().user();
    if (due.branch() != null) {
      git.line("update-ref", "-m", "drover pull", "refs/heads/" + due.branch(), to, "");
      git.line("symbolic-ref", "-m", "drover pull", "HEAD", "refs/heads/" + due.branch());
    } else if (from == null) {
      git.line("update-ref", "-m", "drover pull", "HEAD", to);
    } else {
      git.line("update-ref", "ORIG_HEAD", from);
      git.line("update-ref", "-m", "drover pull", "HEAD", to, from);
    }
  }
}
