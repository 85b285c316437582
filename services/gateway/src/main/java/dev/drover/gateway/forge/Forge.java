package dev.drover.gateway.forge;

import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;

/**
 * One repository on a forge, as one credential sees it. It has no way to merge. Lists are whole,
 * however many pages they take, and every call fails with a {@link ForgeException}.
 */
public interface Forge {
  Repository repository();

  /** Whom the credential acts as. */
  Future<Account> self();

  Future<Boolean> mayWrite(Account account);

  Future<String> defaultBranch();

  /** The open pull request from this branch of the repository itself, else the newest one. */
  Future<Optional<PullRequest>> pullRequestFrom(String branch);

  Future<PullRequest> pullRequest(long number);

  /** If the branch has an open pull request to that base already, this gives that one. */
  Future<PullRequest> open(PullRequest.Proposal proposal);

  /** A draft stays a draft. */
  Future<PullRequest> update(long number, String title, String body);

  /** The comments in the conversation, oldest first, without the forge's own notes. */
  Future<List<Comment>> comments(Subject subject);

  /** All that people have said on a pull request: its conversation, reviews and line comments. */
  Future<List<Comment>> feedback(long number);

  Future<Comment> comment(Subject subject, String text);

  /** For one of {@link #comments}. It succeeds if the comment is gone already. */
  Future<Void> delete(Subject subject, Comment comment);

  /** The latest run of each check of a commit. */
  Future<List<CheckRun>> checks(String commit);

  /** The last characters of a check's log, if the forge has one. */
  Future<Optional<String>> endOfLog(CheckRun check, int maxChars);
}
