package dev.drover.worker.egress;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;

/** Finds the addresses of a name. It may block. */
interface Resolver {
  /** The machine's own, so that its hosts file and its cache count. */
  Resolver SYSTEM =
      name -> {
        try {
          return List.of(InetAddress.getAllByName(name));
        } catch (UnknownHostException unknown) {
          return List.of();
        }
      };

  /** None if the name is unknown. */
  List<InetAddress> addressesOf(String name);
}
