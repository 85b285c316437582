package dev.drover.agent.sandbox;

import java.nio.file.Path;
import java.util.List;

/**
 * How the processes of a sandbox reach their session's egress proxy.
 *
 * @param socket the proxy's Unix socket, which lies in a hidden directory
 * @param trust a directory with {@link #PEM_FILE} and {@link #PKCS12_FILE}, also in a hidden one
 * @param loopbackPorts those on 127.0.0.1 that stand for the worker's own, through the proxy
 * @param proxiesLoopback the operator lists a loopback address, so 127.0.0.1 means the worker
 * @deprecated Internal to Drover.
 */
@Deprecated
public record ProxyRoute(
    Path socket, Path trust, List<Integer> loopbackPorts, boolean proxiesLoopback) {
  /** Every certificate that the sandbox should trust, the proxy's own among them. */
  public static final String PEM_FILE = "certificates.pem";

  /** The same for Java. */
  public static final String PKCS12_FILE = "certificates.p12";

  /** Java's customary one. The file holds nothing secret. */
  public static final String KEY_STORE_PASSWORD = "changeit";
}
