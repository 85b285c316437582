package dev.drover.gateway.forge;

import dev.drover.gateway.forge.PullRequest.Mergeability;
import dev.drover.gateway.forge.PullRequest.State;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A forge in memory, whose futures are complete at once. Any thread may use it. */
public final class FakeForge implements Forge {
  public static final Account SELF = new Account(1, "drover");

  private record Fault(ForgeException failure, boolean afterEffect) {}

  private record Said(Subject subject, Comment comment, boolean inReview) {}

  private final Repository repository;
  private final Set<Long> writers = new HashSet<>(Set.of(SELF.id()));
  private final Map<String, String> tips = new HashMap<>();
  private final Map<Long, PullRequest> pullRequests = new TreeMap<>();
  private final List<Said> said = new ArrayList<>();
  private final Map<String, Map<String, CheckRun>> checks = new HashMap<>();
  private final Map<String, String> logs = new HashMap<>();
  private final Map<String, Queue<Fault>> faults = new HashMap<>();
  private final List<String> calls = new ArrayList<>();
  private @Nullable ForgeException outage;
  private long lastId;

  public FakeForge() {
    this(new Repository("https://forge.test", "acme/shop"));
  }

  public FakeForge(Repository repository) {
    this.repository = repository;
  }

  /** Gives this forge for every URL. */
  public Forges asForges() {
    return (url, owner, project, credential) -> Future.succeededFuture(this);
  }

  /** An account that may write. */
  public synchronized Account writer(String login) {
    Account account = outsider(login);
    writers.add(account.id());
    return account;
  }

  /** An account that may not write. The same login is always the same account. */
  public synchronized Account outsider(String login) {
    Account account = new Account(Integer.toUnsignedLong(login.hashCode()) + 2, login);
    writers.remove(account.id());
    return account;
  }

  /** Moves a branch, and its open pull request with it. */
  public synchronized void push(String branch, String commit) {
    tips.put(branch, commit);
    pullRequests.replaceAll(
        (number, old) ->
            old.state() == State.OPEN && old.branch().equals(branch)
                ? changed(old, State.OPEN, commit, old.mergeability())
                : old);
  }

  public synchronized void merge(long number) {
    setState(number, State.MERGED);
  }

  public synchronized void close(long number) {
    setState(number, State.CLOSED);
  }

  public synchronized void setMergeability(long number, Mergeability mergeability) {
    PullRequest old = existing(number);
    pullRequests.put(number, changed(old, old.state(), old.head(), mergeability));
  }

  /** Adds a comment to the conversation. */
  public synchronized Comment say(Subject subject, Account author, String text) {
    return add(subject, Comment.Kind.REMARK, author, text, null, false);
  }

  /** Adds a review, or with a place a line comment. */
  public synchronized Comment review(
      long number, Account author, Comment.Kind kind, String text, Comment.@Nullable Place place) {
    return add(Subject.pullRequest(number), kind, author, text, place, true);
  }

  /** Adds a run, which replaces the commit's earlier one of that name. */
  public synchronized CheckRun check(
      String commit, String name, CheckRun.State state, @Nullable String log) {
    String id = "check-" + ++lastId;
    CheckRun run =
        new CheckRun(id, name, state, null, repository.url() + "/" + id, log == null ? null : id);
    if (log != null) {
      logs.put(id, log);
    }
    checks.computeIfAbsent(commit, key -> new LinkedHashMap<>()).put(name, run);
    return run;
  }

  /** The next call of the method with this name fails, and changes nothing. */
  public synchronized void failNext(String method, ForgeException failure) {
    faults.computeIfAbsent(method, key -> new ArrayDeque<>()).add(new Fault(failure, false));
  }

  /** The next call of the method with this name has its effect, but its answer is lost. */
  public synchronized void loseNextAnswer(String method) {
    faults
        .computeIfAbsent(method, key -> new ArrayDeque<>())
        .add(new Fault(ForgeException.unavailable("The connection broke", null), true));
  }

  /** Every call fails, until this is called with null. */
  public synchronized void failAll(@Nullable ForgeException failure) {
    outage = failure;
  }

  /** The names of the methods that were called, in order. */
  public synchronized List<String> calls() {
    return List.copyOf(calls);
  }

  public synchronized List<PullRequest> pullRequests() {
    return List.copyOf(pullRequests.values());
  }

  public synchronized List<Comment> conversation(Subject subject) {
    return said.stream()
        .filter(each -> each.subject().equals(subject) && !each.inReview())
        .map(Said::comment)
        .toList();
  }

  @Override
  public Repository repository() {
    return repository;
  }

  @Override
  public Future<Account> self() {
    return call("self", () -> SELF);
  }

  @Override
  public Future<Boolean> mayWrite(Account account) {
    return call("mayWrite", () -> writers.contains(account.id()));
  }

  @Override
  public Future<String> defaultBranch() {
    return call("defaultBranch", () -> "main");
  }

  @Override
  public Future<Optional<PullRequest>> pullRequestFrom(String branch) {
    return call(
        "pullRequestFrom",
        () ->
            pullRequests.values().stream()
                .filter(each -> each.branch().equals(branch))
                .max(
                    Comparator.comparing((PullRequest each) -> each.state() == State.OPEN)
                        .thenComparing(PullRequest::number)));
  }

  @Override
  public Future<PullRequest> pullRequest(long number) {
    return call("pullRequest", () -> existing(number));
  }

  @Override
  public Future<PullRequest> open(PullRequest.Proposal proposal) {
    return call(
        "open",
        () ->
            pullRequests.values().stream()
                .filter(each -> each.state() == State.OPEN)
                .filter(each -> each.branch().equals(proposal.branch()))
                .filter(each -> each.base().equals(proposal.base()))
                .findFirst()
                .orElseGet(() -> create(proposal)));
  }

  @Override
  public Future<PullRequest> update(long number, String title, String body) {
    return call(
        "update",
        () -> {
          PullRequest old = existing(number);
          pullRequests.put(
              number,
              new PullRequest(
                  number,
                  old.url(),
                  old.state(),
                  old.draft(),
                  old.author(),
                  title,
                  body,
                  old.branch(),
                  old.head(),
                  old.base(),
                  old.mergeability()));
          return existing(number);
        });
  }

  @Override
  public Future<List<Comment>> comments(Subject subject) {
    return call("comments", () -> conversation(subject));
  }

  @Override
  public Future<List<Comment>> feedback(long number) {
    return call(
        "feedback",
        () ->
            said.stream()
                .filter(each -> each.subject().equals(Subject.pullRequest(number)))
                .map(Said::comment)
                .toList());
  }

  @Override
  public Future<Comment> comment(Subject subject, String text) {
    return call("comment", () -> say(subject, SELF, text));
  }

  @Override
  public Future<Void> delete(Subject subject, Comment comment) {
    return call("delete", () -> said.removeIf(each -> each.comment().id().equals(comment.id())))
        .mapEmpty();
  }

  @Override
  public Future<List<CheckRun>> checks(String commit) {
    return call("checks", () -> List.copyOf(checks.getOrDefault(commit, Map.of()).values()));
  }

  @Override
  public Future<Optional<String>> endOfLog(CheckRun check, int maxChars) {
    return call(
        "endOfLog",
        () ->
            Optional.ofNullable(logs.get(check.id()))
                .map(log -> log.substring(Math.max(0, log.length() - maxChars))));
  }

  private synchronized <T> Future<T> call(String method, Supplier<T> effect) {
    calls.add(method);
    if (outage != null) {
      return Future.failedFuture(outage);
    }
    Fault fault = faults.getOrDefault(method, new ArrayDeque<>()).poll();
    if (fault != null && !fault.afterEffect()) {
      return Future.failedFuture(fault.failure());
    }
    try {
      T result = effect.get();
      return fault == null ? Future.succeededFuture(result) : Future.failedFuture(fault.failure());
    } catch (ForgeException e) {
      return Future.failedFuture(e);
    }
  }

  private PullRequest create(PullRequest.Proposal proposal) {
    long number = pullRequests.size() + 1L;
    pullRequests.put(
        number,
        new PullRequest(
            number,
            repository.url() + "/pull/" + number,
            State.OPEN,
            proposal.draft(),
            SELF,
            proposal.title(),
            proposal.body(),
            proposal.branch(),
            tips.getOrDefault(proposal.branch(), "0".repeat(40)),
            proposal.base(),
            Mergeability.CLEAN));
    return existing(number);
  }

  private Comment add(
      Subject subject,
      Comment.Kind kind,
      Account author,
      String text,
      Comment.@Nullable Place place,
      boolean inReview) {
    lastId++;
    Comment comment =
        new Comment("comment-" + lastId, kind, author, Instant.ofEpochSecond(lastId), text, place);
    said.add(new Said(subject, comment, inReview));
    return comment;
  }

  private void setState(long number, State state) {
    PullRequest old = existing(number);
    pullRequests.put(number, changed(old, state, old.head(), old.mergeability()));
  }

  private PullRequest existing(long number) {
    PullRequest found = pullRequests.get(number);
    if (found == null) {
      throw ForgeException.refused("There is no pull request " + number);
    }
    return found;
  }

  private static PullRequest changed(
      PullRequest old, State state, String head, Mergeability mergeability) {
    return new PullRequest(
        old.number(),
        old.url(),
        state,
        old.draft(),
        old.author(),
        old.title(),
        old.body(),
        old.branch(),
        head,
        old.base(),
        mergeability);
  }
}
