package dev.drover.gateway.stream;

import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.loop.Faults;
import dev.drover.model.api.AgentView;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Tells connections when the list of agents changes. */
public final class CatalogWatchers {
  private final FleetDirectory directory;
  private final Faults faults;

  /** Each with its user, since an agent may be ready for one and not for another. */
  private final Map<Runnable, String> watchers = new LinkedHashMap<>();

  /** By user. */
  private final Map<String, List<AgentView>> told = new HashMap<>();

  public CatalogWatchers(FleetDirectory directory, Faults faults) {
    this.directory = directory;
    this.faults = faults;
  }

  /** Call it whenever the list may have changed. */
  public void look() {
    Set<String> changed = new HashSet<>();
    for (String user : List.copyOf(told.keySet())) {
      List<AgentView> now = current(user);
      if (!now.equals(told.put(user, now))) {
        changed.add(user);
      }
    }
    new LinkedHashMap<>(watchers)
        .forEach(
            (watcher, user) -> {
              if (changed.contains(user)) {
                faults.isolate(CatalogWatchers.class, null, watcher);
              }
            });
  }

  public List<AgentView> current(String user) {
    return directory.catalog().agentsFor(user, null);
  }

  public void watch(String user, Runnable watcher) {
    look();
    told.computeIfAbsent(user, this::current);
    watchers.put(watcher, user);
  }

  public void unwatch(Runnable watcher) {
    String user = watchers.remove(watcher);
    if (user != null && !watchers.containsValue(user)) {
      told.remove(user);
    }
  }
}
