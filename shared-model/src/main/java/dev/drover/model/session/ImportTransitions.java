package dev.drover.model.session;

import dev.drover.model.event.Event;
import dev.drover.model.event.ImportOrigin;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.TurnImported;

/** How an imported session begins: at its first checkpoint, and then with its earlier turns. */
final class ImportTransitions {
  private final Draft draft;

  ImportTransitions(Draft draft) {
    this.draft = draft;
  }

  /** Each is taken once, in order, and only until the session's own work begins. */
  static boolean isDue(Session session, Event event, TurnImported imported) {
    return session.isImporting()
        && event.turn() != null
        && imported.number() == session.importedTurns() + 1;
  }

  void apply(Event event) {
    ImportOrigin origin = draft.settings.importedFrom();
    if (event.data() instanceof TurnImported imported) {
      draft.importedTurns = imported.number();
    } else if (event.data() instanceof SessionCreated && origin != null) {
      draft.conversation = origin.memory();
      draft.continuity =
          Continuity.NONE.savedAs(origin.checkpoint()).withBriefing(origin.memory() == null);
      draft.tell(sentenceOn(origin));
    }
  }

  private static String sentenceOn(ImportOrigin origin) {
    return "This conversation has moved to another machine. The files of %s are now in %s, but for those that git ignores."
        .formatted(
            origin.directory(),
            origin.subdirectory() == null
                ? "your working directory"
                : origin.subdirectory() + "/ under your working directory");
  }
}
