package dev.drover.launcher.commands;

import dev.drover.model.Text;
import dev.drover.model.api.RunningRequest;
import java.util.Set;
import java.util.function.Consumer;

/** Says on stderr what a slow request is waiting for, so that stdout holds only its result. */
final class ProgressPrinter implements Consumer<RunningRequest> {
  private static final Set<String> GO_ON = Set.of(RunningRequest.PUBLISH, RunningRequest.REBASE);

  private boolean explained;

  @Override
  public void accept(RunningRequest request) {
    System.err.println(Text.printable(request.doing()));
    if (!explained && GO_ON.contains(request.kind())) {
      explained = true;
      System.err.printf(
          "The %s goes on if you leave. To cancel it: drover requests %s --cancel %s%n",
          request.kind(), request.session(), request.id());
    }
  }
}
