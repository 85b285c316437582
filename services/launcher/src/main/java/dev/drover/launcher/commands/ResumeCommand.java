package dev.drover.launcher.commands;

import dev.drover.launcher.program.EachId;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Resumes a parked session. */
@Command(name = "resume", description = "Let a parked session go on, or end its wait for a limit.")
public final class ResumeCommand implements Callable<Integer> {
  @Mixin private SessionArgument session = new SessionArgument();

  @Parameters(
      index = "1..*",
      paramLabel = "NOTE",
      description =
          "A prompt that runs before any that are queued; - reads it from stdin. Or the ids of more sessions, if every word is one.")
  private List<String> words = new ArrayList<>();

  @Option(
      names = "--note",
      paramLabel = "TEXT",
      description = "The note for each session. Every argument is then an id.")
  private @Nullable String note;

  @Override
  public Integer call() throws IOException {
    List<String> ids = new ArrayList<>(List.of(session.text()));
    boolean wordsAreIds = note != null || words.stream().allMatch(this::isId);
    if (wordsAreIds) {
      ids.addAll(words);
    }
    List<String> noteWords = wordsAreIds ? Stream.ofNullable(note).toList() : words;
    String prompt = noteWords.isEmpty() ? null : PromptArgument.read(noteWords);
    EachId.run(
        ids,
        text -> {
          SessionId id = session.gatewayOptions.session(text);
          session.client().resume(id, prompt);
          String sent =
              prompt == null
                  ? ""
                  : ", with the note '" + Text.printable(Text.oneLine(prompt, 60)) + "'";
          System.err.println("Resumed" + sent + ". To watch: drover attach " + id);
        });
    return 0;
  }

  /** Without its {@code s_}, a word such as "added" is an id only if a session has it. */
  private boolean isId(String word) {
    return word.matches("s_[0-9a-f]+")
        || (word.matches("[0-9a-f]{4,24}")
            && !session.gatewayOptions.sessionsStartingWith(word).isEmpty());
  }
}
