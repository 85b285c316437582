package dev.drover.worker.egress;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.InetAddresses;
import dev.drover.platform.config.EgressSettings;
import dev.drover.platform.network.Destination;
import dev.drover.platform.network.HostPattern;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClosedAddressesTest {
  @Test
  void aNameIsClosedOnceItIsKnownToLeadOnlyToAnAddressThatIsNotListed() {
    Deque<Runnable> lookups = new ArrayDeque<>();
    ClosedAddresses closed =
        new ClosedAddresses(
            EgressSettings.allowing(List.of(HostPattern.of("10.0.0.5:8080"))),
            name ->
                name.equals("llm.example")
                    ? List.of(InetAddresses.forString("10.0.0.5"))
                    : List.of(),
            lookups::add);
    List<Destination> hosts =
        List.of(
            new Destination("llm.example", 443),
            new Destination("llm.example", 8080),
            new Destination("unknown.example", 443));

    assertThat(hosts).noneMatch(closed::contains);
    lookups.forEach(Runnable::run);

    assertThat(hosts).map(closed::contains).containsExactly(true, false, false);
    assertThat(lookups).hasSize(hosts.size());
  }
}
