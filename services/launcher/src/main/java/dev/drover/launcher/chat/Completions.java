package dev.drover.launcher.chat;

import dev.drover.model.Text;
import dev.drover.model.api.Abilities.Option;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What Tab makes of a word: a command, a model, an agent or a path. */
final class Completions {
  private final AgentOffer offer;
  private final WorkspacePaths paths;

  Completions(AgentOffer offer, WorkspacePaths paths) {
    this.offer = offer;
    this.paths = paths;
  }

  /** {@code before} is the line up to the word. */
  CompletableFuture<List<String>> of(String before, String word) {
    return candidates(before.stripTrailing(), word)
        .thenApply(
            all ->
                all.stream()
                    // An agent chooses these names, and they go into the input line as they are.
                    .filter(name -> name.startsWith(word) && Text.printable(name).equals(name))
                    .filter(name -> !name.contains("\n") && !name.contains("\t"))
                    .distinct()
                    .toList());
  }

  private CompletableFuture<List<String>> candidates(String before, String word) {
    if (word.startsWith("@") || before.equals(ChatCommand.DIFF.word())) {
      String mark = word.startsWith("@") ? "@" : "";
      return paths
          .startingWith(pathIn(word))
          .thenApply(found -> found.stream().map(path -> mark + path.replace(" ", "\\ ")).toList());
    } else if (before.isEmpty() && word.startsWith("/")) {
      return offered(() -> offer.commandWords());
    } else if (before.equals(ChatCommand.MODEL.word())) {
      return offered(() -> offer.models().stream().map(Option::id));
    } else if (before.equals(ChatCommand.TO.word())) {
      return offered(() -> offer.agents().stream());
    }
    return CompletableFuture.completedFuture(List.of());
  }

  /** The path that a completed word stands for. */
  static String pathIn(String word) {
    return word.replaceFirst("^@", "").replace("\\ ", " ");
  }

  private CompletableFuture<List<String>> offered(Supplier<Stream<String>> names) {
    return offer.loaded().thenApply(done -> names.get().toList());
  }
}
