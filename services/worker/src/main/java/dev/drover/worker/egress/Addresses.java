package dev.drover.worker.egress;

import com.google.common.net.InetAddresses;
import io.netty.handler.ipfilter.IpFilterRuleType;
import io.netty.handler.ipfilter.IpSubnetFilterRule;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;

/**
 * Which addresses are the public internet's, after IANA's registries of special-purpose addresses.
 */
final class Addresses {
  private static final List<IpSubnetFilterRule> SPECIAL =
      ranges(
          "0.0.0.0/8",
          "10.0.0.0/8",
          "100.64.0.0/10",
          "127.0.0.0/8",
          "169.254.0.0/16",
          "172.16.0.0/12",
          "192.0.0.0/24",
          "192.168.0.0/16",
          "198.18.0.0/15",
          "224.0.0.0/3",
          // Azure's platform services.
          "168.63.129.16/32",
          // Teredo and 6to4, which can wrap any IPv4 address.
          "2001::/32",
          "2002::/16");

  private static final List<IpSubnetFilterRule> GLOBAL_IPV6 = ranges("2000::/3");
  private static final List<IpSubnetFilterRule> NAT64 = ranges("64:ff9b::/96");
  private static final List<IpSubnetFilterRule> COMPANY =
      ranges("10.0.0.0/8", "100.64.0.0/10", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7");

  /** The metadata services of Alibaba Cloud, AWS and Google Cloud that lie in those ranges. */
  private static final List<IpSubnetFilterRule> METADATA =
      ranges("100.100.100.200/32", "fd00:ec2::/32", "fd20:ce::/32");

  private Addresses() {}

  static boolean isPublic(InetAddress address) {
    if (isIn(NAT64, address)) {
      return isPublic(InetAddresses.fromInteger(ByteBuffer.wrap(address.getAddress()).getInt(12)));
    }
    return !isIn(SPECIAL, address)
        && (address instanceof Inet4Address || isIn(GLOBAL_IPV6, address));
  }

  /**
   * Whether it is of a kind that a company's own network uses. Loopback and link-local ones are
   * not.
   */
  static boolean isInternal(InetAddress address) {
    return isIn(COMPANY, address) && !isIn(METADATA, address);
  }

  private static boolean isIn(List<IpSubnetFilterRule> ranges, InetAddress address) {
    InetSocketAddress anyPort = new InetSocketAddress(address, 0);
    return ranges.stream().anyMatch(range -> range.matches(anyPort));
  }

  private static List<IpSubnetFilterRule> ranges(String... notations) {
    return Stream.of(notations)
        .map(range -> new IpSubnetFilterRule(range, IpFilterRuleType.REJECT))
        .toList();
  }
}
