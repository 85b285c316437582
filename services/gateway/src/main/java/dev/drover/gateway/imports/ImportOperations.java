package dev.drover.gateway.imports;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Right;
import dev.drover.gateway.api.Unlisted;
import dev.drover.model.api.ImportList;
import dev.drover.model.api.ImportView;
import dev.drover.model.api.NewImport;

/** Imports. Make a session from a conversation that began in an agent's plain CLI. */
public final class ImportOperations {
  record ImportSession(
      @JsonUnwrapped @Unlisted({"prompt", "last", "attachments"}) NewImport asked) {}

  record OneConversation(String conversation) {}

  static final Operation<ImportSession, ImportView> IMPORT =
      Operation.post("importSession", "/v1/imports", ImportSession.class, ImportView.class)
          .summary("Make a session of a conversation from an agent's plain CLI, once")
          .needs(Right.WORK)
          .traits(Operation.Trait.ADDS_WORK)
          .handledBy(Imports.class, (imports, in, call) -> imports.create(in.asked(), call));

  static final Operation<OneConversation, ImportList> IMPORTS =
      Operation.get(
              "imports", "/v1/imports/{conversation}", OneConversation.class, ImportList.class)
          .summary("List your sessions that were imported from one conversation")
          .needs(Right.WORK)
          .rpc("ListImports")
          .handledBy(
              Imports.class, (imports, in, call) -> imports.list(in.conversation(), call.user()));

  private ImportOperations() {}
}
