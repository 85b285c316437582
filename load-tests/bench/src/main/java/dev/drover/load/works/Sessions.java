package dev.drover.load.works;

import dev.drover.load.rig.Gateway;
import dev.drover.load.stream.Channel;
import dev.drover.load.stream.Load;
import dev.drover.load.stream.Trial;
import dev.drover.model.SessionId;
import java.util.List;
import java.util.stream.Stream;

/** Sessions of one agent, each with a client that drives it. */
record Sessions(Gateway gateway, List<SessionId> ids, List<Channel> channels) {
  static Sessions open(Gateway gateway, String agent, int count) {
    List<SessionId> ids = Stream.generate(() -> gateway.create(agent)).limit(count).toList();
    return new Sessions(gateway, ids, ids.stream().map(gateway::drive).toList());
  }

  SessionId first() {
    return ids.get(0);
  }

  /** Plays the load on all of them at once. */
  Trial play(Load load) {
    return play(load, List.of());
  }

  /** The watchers get the load too. */
  Trial play(Load load, List<Channel> watchers) {
    Trial trial = Trial.run(load, Stream.concat(channels.stream(), watchers.stream()).toList());
    ids.forEach(gateway::settle);
    return trial;
  }
}
