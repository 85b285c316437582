package dev.drover.launcher.commands;

import dev.drover.client.DroverClient;
import dev.drover.launcher.program.EachId;
import dev.drover.model.SessionId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The sessions that a command is for, and the server that they are on. */
final class SessionArguments {
  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Parameters(
      arity = "1..*",
      paramLabel = "ID",
      description = "A session's id, or a unique start of it.")
  private List<String> texts = new ArrayList<>();

  DroverClient client() {
    return gatewayOptions.client();
  }

  boolean areSeveral() {
    return texts.size() > 1;
  }

  void forEach(Consumer<SessionId> work) {
    EachId.run(texts, text -> work.accept(gatewayOptions.session(text)));
  }

  /** Begins the work for every session before it waits for any. */
  void together(Function<SessionId, EachId.Wait> begin) {
    EachId.runTogether(texts, text -> begin.apply(gatewayOptions.session(text)));
  }
}
