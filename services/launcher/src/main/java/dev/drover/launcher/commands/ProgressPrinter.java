package dev.drover.launcher.commands;

import dev.drover.model.Text;
import dev.drover.model.api.RunningRequest;
import java.util.function.Consumer;

/** Says on stderr what a slow request is waiting for, so that stdout holds only its result. */
final class ProgressPrinter implements Consumer<RunningRequest> {
  private boolean explained;

  @Override
  public void accept(RunningRequest request) {
    System.err.println(Text.printable(request.doing()));
    if (!explained && request.kind().equals(RunningRequest.PUBLISH)) {
      explained = true;
      System.err.printf(
          "The publish goes on if you leave. To cancel it: drover requests %s --cancel %s%n",
          request.session(), request.id());
    }
  }
}
