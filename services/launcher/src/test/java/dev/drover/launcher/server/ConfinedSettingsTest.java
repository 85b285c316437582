package dev.drover.launcher.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.platform.config.EgressSettings;
import dev.drover.platform.config.SessionLimits;
import dev.drover.platform.config.SetupSettings;
import dev.drover.platform.network.HostPreset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ConfinedSettingsTest {
  private static final long GIB = 1L << 30;

  private static SetupSettings.Sandbox confined(
      String kind, boolean network, EgressSettings egress) {
    return ConfinedSettings.sandbox(
        new SetupSettings.Sandbox(kind, network, List.of(), null, null, List.of(), egress));
  }

  @Test
  void itFillsInOnlyWhatTheFileLeavesOpen() {
    EgressSettings own = EgressSettings.allowing(List.of());

    assertThat(confined("host", true, null).kind()).isEqualTo("bubblewrap");
    assertThat(confined("host", true, null).egress().presets())
        .containsExactly(HostPreset.values());
    assertThat(confined("container", true, own).kind()).isEqualTo("container");
    assertThat(confined("container", true, own).egress()).isEqualTo(own);
    assertThat(confined("host", false, null))
        .extracting("network", "egress")
        .containsExactly(false, null);
  }

  @Test
  void itsLimitsFitTheMachineUnlessTheyAreSet() {
    SessionLimits set = new SessionLimits(1L, 2, 3L, SessionLimits.CgroupUse.NEVER);

    assertThat(ConfinedSettings.limits(SessionLimits.NONE, 16 * GIB, 900 * GIB))
        .isEqualTo(new SessionLimits(8 * GIB, 4096, 50 * GIB));
    assertThat(ConfinedSettings.limits(SessionLimits.NONE, GIB / 2, 0))
        .isEqualTo(new SessionLimits(GIB, 4096, GIB));
    assertThat(ConfinedSettings.limits(set, 16 * GIB, 900 * GIB)).isEqualTo(set);
  }

  @Test
  void aMisspelledVariableIsNotTakenForOff() {
    assertThat(ConfineOption.isOnIn(Map.of("DROVER_CONFINE", "True"))).isTrue();
    assertThat(ConfineOption.isOnIn(Map.of())).isFalse();
    assertThatThrownBy(() -> ConfineOption.isOnIn(Map.of("DROVER_CONFINE", "ture")))
        .hasMessageContaining("true or false");
  }
}
