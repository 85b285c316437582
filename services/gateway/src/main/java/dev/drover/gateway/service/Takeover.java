package dev.drover.gateway.service;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.export.Exporter;
import dev.drover.gateway.replica.Replica;
import dev.drover.gateway.replica.StoreReader;
import dev.drover.model.SessionId;
import dev.drover.model.api.FileEdit;
import dev.drover.model.api.Handoff;
import dev.drover.model.api.NewFork;
import dev.drover.model.api.Receipt;
import dev.drover.model.api.Share;
import dev.drover.model.event.Blob;
import dev.drover.platform.kafka.Cluster;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The operations that take over, fork, dispatch and report on sessions, by the names that the faces
 * know them by.
 */
public final class Takeover {
  private record Exporting(Exporter.@Nullable Format format) {}

  private final Replica replica;
  private final Queries queries;
  private final Controls controls;
  private final Revisions revisions;
  private final Edits edits;
  private final Forks forks;
  private final Tasks tasks;
  private final Exporter exporter;

  public Takeover(
      Context context,
      Cluster cluster,
      Replica replica,
      Queries queries,
      Commands commands,
      Directory directory,
      Workspaces workspaces,
      Patience patience) {
    this.replica = replica;
    this.queries = queries;
    Journal journal = new Journal(replica);
    controls = new Controls(journal, queries);
    revisions = new Revisions(journal, queries, commands, directory);
    edits = new Edits(context, replica, journal, queries, workspaces, patience);
    forks = new Forks(context, cluster, workspaces.blobs(), queries, commands, revisions);
    tasks =
        new Tasks(
            context,
            queries,
            commands,
            directory,
            new TaskResults(context, replica, queries, workspaces),
            new Children(replica, queries, commands, directory));
    exporter = new Exporter(context, replica, workspaces.blobs());
    replica.listen(tasks);
  }

  public Map<String, Operation> operations() {
    Map<String, Operation> all = new HashMap<>();
    all.put(
        "park",
        (in, call) ->
            controls.park(in.session(), in.rest(Controls.Parking.class).reason(), null, call));
    all.put(
        "resume",
        (in, call) -> controls.resume(in.session(), in.rest(Controls.Resuming.class), call));
    all.put("handoff", (in, call) -> handOff(in.session(), in.rest(Handoff.class), call));
    all.put("share", (in, call) -> controls.share(in.session(), in.rest(Share.class), call));
    all.put("restart", (in, call) -> controls.restart(in.onlySession(), call));
    all.put("update", (in, call) -> revisions.update(in.session(), Revisions.read(in), call));
    all.put("prompts", (in, call) -> controls.queue(in.onlySession()));
    all.put("cancelPrompt", (in, call) -> controls.cancel(in.session(), in.text("prompt"), call));
    all.put("edit", (in, call) -> edits.edit(in.session(), in.rest(FileEdit.class), call));
    all.put("fork", (in, call) -> forks.fork(in.session(), in.rest(NewFork.class), call));
    all.put("dispatch", tasks::dispatch);
    all.put("task", (in, call) -> tasks.get(in));
    all.put("cancelTask", tasks::cancel);
    all.put(
        "usage",
        (in, call) -> report(in.rest(UsageQuery.class).report(queries.prices(), call.who())));
    all.put("search", (in, call) -> report(in.rest(SearchQuery.class).search(call.who())));
    all.put("export", (in, call) -> export(in.session(), in.rest(Exporting.class)));
    return all;
  }

  private Future<Receipt> handOff(SessionId id, Handoff asked, Call call) {
    return asked.user() != null
        ? controls.park(id, null, asked.user(), call)
        : revisions.handOff(id, asked, call);
  }

  /** It counts all that any gateway has acknowledged. */
  private Future<?> report(Function<StoreReader, ?> query) {
    return replica.catchUp().compose(ignored -> replica.report(query));
  }

  private Future<Blob> export(SessionId id, Exporting asked) {
    return queries
        .latest(id)
        .compose(
            session ->
                exporter.export(
                    session, requireNonNullElse(asked.format(), Exporter.Format.MARKDOWN)));
  }
}
