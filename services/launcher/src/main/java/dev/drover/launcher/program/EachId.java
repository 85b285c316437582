package dev.drover.launcher.program;

import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Does a command's work for each of its ids. With several, it goes on past a failure, prints each
 * with its id, and fails at the end. With one, a failure is thrown as it is.
 */
public final class EachId {
  private static final int ID_CHARS = 100;

  /** The wait for work that has been asked for. */
  @FunctionalInterface
  public interface Wait {
    Wait NONE = () -> {};

    void await() throws InterruptedException;
  }

  private final List<String> ids;
  private final List<String> failed = new ArrayList<>();

  private EachId(List<String> ids) {
    this.ids = ids.stream().distinct().toList();
  }

  public static void run(List<String> ids, Consumer<String> work) {
    runTogether(
        ids,
        id -> {
          work.accept(id);
          return Wait.NONE;
        });
  }

  /** Begins the work for every id before it waits for any. */
  public static void runTogether(List<String> ids, Function<String, Wait> begin) {
    EachId each = new EachId(ids);
    Map<String, Wait> waits = new LinkedHashMap<>();
    each.tryAll(each.ids, id -> () -> waits.put(id, begin.apply(id)));
    each.tryAll(List.copyOf(waits.keySet()), id -> waits.getOrDefault(id, Wait.NONE));
    if (!each.failed.isEmpty()) {
      throw new DroverException(
          "some_failed",
          "%d of %d failed: %s"
              .formatted(each.failed.size(), each.ids.size(), String.join(" ", each.failed)));
    }
  }

  private void tryAll(List<String> due, Function<String, Wait> step) {
    DroverException outage = null;
    for (String id : due) {
      try {
        if (outage != null) {
          // The client has tried for a minute, and would again for each of the rest.
          throw outage;
        }
        step.apply(id).await();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw ErrorCode.INTERRUPTED.exception("The wait was interrupted.", e);
      } catch (DroverException e) {
        if (ids.size() == 1) {
          throw e;
        }
        String name = Text.oneLine(id, ID_CHARS);
        failed.add(name);
        FailurePrinter.print(name + ": " + e.getMessage());
        outage = ErrorCode.UNREACHABLE.matches(e) ? e : null;
      }
    }
  }
}
