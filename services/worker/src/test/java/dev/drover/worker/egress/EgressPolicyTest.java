package dev.drover.worker.egress;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.InetAddresses;
import dev.drover.platform.config.EgressSettings;
import dev.drover.platform.network.Destination;
import dev.drover.platform.network.HostPattern;
import java.net.InetAddress;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No connection is made here, so the addresses can be any. */
class EgressPolicyTest {
  private static final Destination NAME = new Destination("nexus.example", 443);

  private static boolean permits(EgressSettings operator, String address) {
    try {
      return !new EgressPolicy(operator, SessionRules.NONE)
          .targetOf(NAME, List.of(InetAddresses.forString(address)))
          .addresses()
          .isEmpty();
    } catch (Refusal refusal) {
      assertThat(refusal.denial().orElseThrow().reason()).isEqualTo("private_address");
      return false;
    }
  }

  @ParameterizedTest
  @CsvSource({
    "8.8.8.8, true, true",
    "172.32.0.1, true, true",
    "2606:4700::1, true, true",
    "64:ff9b::808:808, true, true",
    "10.1.2.3, false, true",
    "172.31.0.1, false, true",
    "192.168.0.1, false, true",
    "100.64.0.1, false, true",
    "fd12::1, false, true",
    "127.9.9.9, false, false",
    "0.0.0.0, false, false",
    "169.254.169.254, false, false",
    "168.63.129.16, false, false",
    "100.100.100.200, false, false",
    "fd00:ec2::254, false, false",
    "224.0.0.1, false, false",
    "255.255.255.255, false, false",
    "::1, false, false",
    "::, false, false",
    "fe80::1, false, false",
    "::ffff:127.0.0.1, false, false",
    "::127.0.0.1, false, false",
    "64:ff9b::a00:1, false, false",
    "2002:7f00:1::, false, false"
  })
  void anAddressIsOpenIfItIsPublicOrListedOrAnInternalHostsInAPrivateNetwork(
      String address, boolean byName, boolean asInternal) {
    List<HostPattern> name = List.of(HostPattern.of(NAME.host()));
    HostPattern itself = HostPattern.exactly(Destination.of(InetAddresses.forString(address), 443));

    assertThat(permits(EgressSettings.allowing(name), address)).isEqualTo(byName);
    assertThat(
            permits(
                new EgressSettings(List.of(), List.of(), name, false, null, List.of(), null),
                address))
        .isEqualTo(asInternal);
    assertThat(permits(EgressSettings.allowing(List.of(itself)), address)).isTrue();
  }

  @Test
  void ofAMixedAnswerOnlyThePublicAddressesAreUsed() {
    List<InetAddress> mixed =
        Stream.of("127.0.0.1", "8.8.8.8").map(InetAddresses::forString).toList();

    assertThat(
            new EgressPolicy(EgressSettings.allowing(List.of()), SessionRules.NONE)
                .targetOf(NAME, mixed)
                .addresses())
        .containsExactly(mixed.get(1));
  }

  @Test
  void aHostThatIsListedAsDirectSkipsTheCompanysProxy() {
    List<InetAddress> found = List.of(InetAddresses.forString("8.8.8.8"));
    EgressPolicy policy =
        new EgressPolicy(
            new EgressSettings(
                List.of(),
                List.of(),
                List.of(),
                false,
                new EgressSettings.CompanyProxy(new Destination("proxy.example", 3128), null, null),
                List.of(HostPattern.of(NAME.host())),
                null),
            SessionRules.NONE);

    assertThat(policy.targetOf(NAME, found).addresses()).isEqualTo(found);
    assertThat(policy.targetOf(new Destination("other.example", 443), found).addresses()).isEmpty();
  }
}
