package dev.drover.launcher.forge;

import dev.drover.gateway.forge.Account;
import dev.drover.gateway.forge.CheckRun;
import dev.drover.gateway.forge.Repository;
import dev.drover.gateway.forge.Subject;
import dev.drover.model.api.ForgeKind;
import java.util.List;
import java.util.Locale;

/** A new repository on a forge, and what people and CI servers do in it. */
interface ForgeSite {
  /** Each has the access that its name says. The bot may write, and is no admin. */
  enum Person {
    BOT,
    WRITER,
    WRITER_BY_GROUP,
    READER,
    READER_BY_GROUP,
    STRANGER;

    String login() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  ForgeKind kind();

  Repository repository();

  /** The bot's. */
  String token();

  /** One that may read the logs of jobs. */
  default String tokenForLogs() {
    return token();
  }

  Account account(Person person);

  /** Commits three lines to {@code notes.txt}, and returns the commit. */
  String push(String branch);

  /** A stranger opens a pull request from a branch of that name in a fork. */
  void proposeFromFork(String branch);

  long issue();

  void say(Subject subject, Person author, String text);

  /** Asks for changes, with a comment on line 2 of {@code notes.txt}. */
  void review(long number, Person author, String text, String onLine);

  /** Like {@link #review}, but does not submit it. */
  void beginReview(long number, Person author, String text, String onLine);

  /** Changes {@code main} so that the pull request conflicts with it. */
  void conflictWith(long number);

  void merge(long number);

  void close(long number);

  /** Reports from another CI server. */
  void status(String commit, String name, CheckRun.State state);

  /** Returns a commit whose job in the forge's own CI has failed with this log. */
  String failJob(List<String> log);

  /** The repository keeps working under its old name only as far as the forge redirects. */
  void rename();
}
