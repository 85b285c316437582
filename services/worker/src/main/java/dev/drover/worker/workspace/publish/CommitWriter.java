package dev.drover.worker.workspace.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.settings.GitAuthor;
import dev.drover.worker.workspace.git.Git;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds or makes the commit that a request to publish asks for. */
public final class CommitWriter {
  private final Git repository;
  private final WorkerRequest.Publish request;
  private final @Nullable String base;
  private final String trailers;

  CommitWriter(
      Git repository,
      WorkerRequest.Publish request,
      @Nullable String base,
      @Nullable GitAuthor agent,
      String sessionTrailer) {
    this.repository = repository;
    this.request = request;
    this.base = base;
    this.trailers = trailers(agent, sessionTrailer);
  }

  /** The lines that end the message of a commit that Drover makes. */
  public static String trailers(@Nullable GitAuthor agent, String sessionTrailer) {
    return (agent == null ? "" : "Co-authored-by: " + agent + "\n") + sessionTrailer;
  }

  /** A git that commits as the session's owner, at that date or else now. */
  public static Git committer(Git git, @Nullable Instant date) {
    return dated(withAnAuthor(git), date);
  }

  /**
   * @param earlier the branch's tips that the session made
   * @param date of a new commit; by default, now. With one, every worker makes the same commit.
   */
  String commit(String tree, List<String> parents, List<String> earlier, @Nullable Instant date) {
    String start = firstOrEmptyTree(repository, parents);
    if (parents.size() < 2 && repository.run("rev-parse", start + "^{tree}").equals(tree)) {
      if (parents.isEmpty() || start.equals(base)) {
        throw ErrorCode.CONFLICT.exception(
            "The session has changed nothing, so there is nothing to publish.");
      }
      return start;
    }
    String message = textOf(start, tree) + "\n\n" + trailers;
    Git committer = committer(repository, date);
    StringBuilder headers = new StringBuilder("tree " + tree + "\n");
    List<String> command = new ArrayList<>(List.of("commit-tree", tree));
    for (String parent : parents) {
      headers.append("parent ").append(parent).append('\n');
      command.addAll(List.of("-p", parent));
    }
    for (String tip : earlier) {
      String author = committer.run("var", "GIT_AUTHOR_IDENT").replaceFirst("[^>]*$", "");
      String stored = repository.run("cat-file", "commit", tip);
      if (stored.startsWith(headers + "author " + author) && stored.endsWith("\n\n" + message)) {
        return tip;
      }
    }
    return committer
        .withInput((message + "\n").getBytes(UTF_8))
        .run(command.toArray(String[]::new));
  }

  static String firstOrEmptyTree(Git git, List<String> commits) {
    return commits.isEmpty() ? git.run("mktree") : commits.get(0);
  }

  private String textOf(String start, String tree) {
    String asked = request.publication().message();
    return asked == null || asked.isBlank()
        ? CommitMessage.describing(repository, start, tree, request.site().settings().title())
        : asked.stripTrailing();
  }

  /** The variables that name the session's owner win over these settings. */
  private static Git withAnAuthor(Git git) {
    return git.ask("config", "user.email").isPresent()
        ? git
        : git.with("GIT_CONFIG_PARAMETERS", "'user.name=Drover' 'user.email=drover@localhost'");
  }

  private static Git dated(Git git, @Nullable Instant date) {
    if (date == null) {
      return git;
    }
    String stamp = "@" + date.getEpochSecond() + " +0000";
    return git.with("GIT_AUTHOR_DATE", stamp).with("GIT_COMMITTER_DATE", stamp);
  }
}
