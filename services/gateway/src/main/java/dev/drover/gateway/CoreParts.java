package dev.drover.gateway;

import dev.drover.gateway.api.ResultBlobs;
import dev.drover.gateway.audit.Audit;
import dev.drover.gateway.control.ClusterRules;
import dev.drover.gateway.control.Controller;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.forge.Forges;
import dev.drover.gateway.forge.login.StoredForges;
import dev.drover.gateway.forge.rest.ForgeClients;
import dev.drover.gateway.history.KafkaHistoryLog;
import dev.drover.gateway.history.SealingSchedule;
import dev.drover.gateway.ledger.Ledger;
import dev.drover.gateway.log.Replica;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.loop.LoopRepetition;
import dev.drover.gateway.loop.Poller;
import dev.drover.gateway.sessions.RequestWriter;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.gateway.sessions.SessionQueries;
import dev.drover.gateway.store.EventPage;
import dev.drover.gateway.store.EventRange;
import dev.drover.gateway.stream.CatalogWatchers;
import dev.drover.gateway.stream.Fanout;
import dev.drover.model.SessionId;
import dev.drover.platform.Resources;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.kafka.CompactedLog;
import dev.drover.platform.kafka.CompactedTopic;
import dev.drover.platform.members.Format;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The parts that every area of the gateway is built on, and the means to set a further part going.
 * Only the wiring classes take it. Use it on the event loop.
 */
final class CoreParts {
  private static final int CATCH_UP_EVENTS = 1000;
  private static final int CATCH_UP_BYTES = 256 * 1024;

  final Controller controller;
  final FleetDirectory directory;
  final CatalogWatchers catalogWatchers;

  final GatewaySettings settings;
  final Context context;
  final KafkaClients kafka;
  final Replica replica;
  final Blobs blobs;
  final Resources resources;
  final InstantSource clock;
  final Faults faults;
  final Poller poller;
  final Waker waker;
  final Audit audit;

  final Fanout fanout;
  final KafkaHistoryLog historyLog;
  final SealingSchedule sealing;
  final Ledger ledger;
  final SessionLookup sessions;
  final RequestWriter writer;
  final SessionQueries queries;
  final ResultBlobs resultBlobs;
  final Forges forges;

  /** The objects that the operations' handlers work on. */
  final List<Object> features = new ArrayList<>();

  /** {@code resources} takes the parts that have to be closed. */
  CoreParts(
      GatewaySettings settings,
      Context context,
      KafkaClients kafka,
      Blobs blobs,
      Resources resources,
      InstantSource clock,
      Faults faults) {
    this.settings = settings;
    this.context = context;
    this.kafka = kafka;
    this.replica = kafka.replica();
    this.blobs = blobs;
    this.resources = resources;
    this.clock = clock;
    this.faults = faults;
    poller = new Poller(context.owner());
    audit = new Audit(feature(kafka.audit())::append, clock);
    ledger = new Ledger(settings.prices());
    controller =
        new Controller(
            settings.id(),
            context,
            replica,
            kafka.messenger(),
            () ->
                new ClusterRules(
                    settings.idleTimeout(), settings.prices(), kafka.settings().current(), ledger),
            clock,
            faults);
    directory =
        feature(
            new FleetDirectory(
                controller::fleet,
                controller::loadOf,
                kafka.capabilities().catalog(),
                kafka.settings()::current));

    waker = new Waker(kafka.cluster().pace(), controller::fleet, directory, poller, clock);
    resultBlobs =
        new ResultBlobs(context, blobs, () -> controller.fleet().allKnow(Format.BLOB_LIFETIMES_1));
    catalogWatchers = new CatalogWatchers(directory, faults);
    kafka.settings().onChange(() -> context.runOnContext(changed -> catalogWatchers.look()));
    fanout = new Fanout(this::history, faults);
    historyLog = kafka.historyLog();
    sealing =
        resources.add(
            new SealingSchedule(
                context,
                settings.retention(),
                replica,
                historyLog,
                blobs,
                kafka.blobStoreId(),
                controller::fleet,
                controller::owned,
                kafka.cluster().pace(),
                clock,
                faults));
    sessions = new SessionLookup(replica);
    writer = new RequestWriter(replica, () -> controller.fleet().allKnow(Format.FOLD_3), clock);
    queries = feature(new SessionQueries(replica, sessions, directory, settings.prices()));
    ForgeClients forgeClients = resources.add(new ForgeClients(context, clock));
    forges = new StoredForges(context, kafka.settings(), settings.keys(), forgeClients, clock);
  }

  /** Lets the operations' handlers work on the part. */
  <T> T feature(T part) {
    features.add(part);
    return part;
  }

  /** Parts hear of a change in the order of these calls. */
  void run(SessionLog.Listener part, Runnable tick) {
    replica.listen(part);
    repeat(() -> faults.isolate(part.getClass(), null, tick));
  }

  void repeat(Runnable tick) {
    kafka.cluster().pace().repeat(new LoopRepetition(context, Controller.TICK, tick));
  }

  /** For a topic that is made only once it is needed. */
  CompactedLog.Opener opener(String topic, Consumer<Throwable> onFatal) {
    return handler -> {
      kafka.cluster().ensure(topic);
      return new CompactedTopic(kafka.cluster(), kafka.sender(), topic, handler, onFatal);
    };
  }

  private Future<EventPage> history(SessionId session, long cursor) {
    EventRange range =
        new EventRange(cursor, Long.MAX_VALUE, CATCH_UP_EVENTS, false, true, CATCH_UP_BYTES);
    return replica.queryStored(store -> store.events(session, range));
  }
}
