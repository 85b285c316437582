package dev.drover.gateway.history;

import static java.util.Objects.requireNonNull;

import dev.drover.platform.blobs.BlobStoreId;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Whether a cluster may seal: every gateway and worker must be able to read what is sealed. */
sealed interface Agreement {
  /** They all know the format, and share the blob store with this id. */
  record Reached(String blobStore) implements Agreement {}

  /** They may not seal. */
  sealed interface Lacking extends Agreement {
    String reason();
  }

  /** Not yet, as in an upgrade. */
  record Pending(String reason) implements Lacking {}

  /** Not until an operator acts. */
  record Mismatch(String reason) implements Lacking {}

  /**
   * As one gateway sees it.
   *
   * @param own the id that this gateway has read from its blob store
   * @param sealedIn the id under which its store has the history so far
   * @param irreplaceable the id of another store, which may have the only copy of some events
   */
  static Agreement of(
      Fleet fleet,
      @Nullable String own,
      @Nullable String sealedIn,
      @Nullable String irreplaceable) {
    List<Member> members =
        fleet.members().stream()
            .filter(
                member ->
                    member.role() != Role.DISCOVERY && member.presence() != Member.Presence.LOST)
            .sorted(Comparator.comparing(Member::id))
            .toList();
    Map<String, List<Member>> byStore =
        members.stream()
            .filter(member -> member.blobStore() != null)
            .collect(
                Collectors.groupingBy(
                    member -> requireNonNull(member.blobStore()),
                    TreeMap::new,
                    Collectors.toList()));
    if (byStore.size() > 1) {
      return new Mismatch(explain(byStore, own));
    }
    if (own != null && sealedIn != null && !own.equals(sealedIn)) {
      return new Mismatch(
          "This gateway's blob store now has the id %s, and had %s. Check that it is the right store, and restart the gateway."
              .formatted(own, sealedIn));
    }
    if (irreplaceable != null) {
      return new Mismatch(
          "The history was sealed in a blob store with the id %s, and this one has the id %s, so old events are missing. If it is the same store, write the first id into its object '%s', and restart. To go on without those events, start once without retention.kafkaSize."
              .formatted(irreplaceable, own, BlobStoreId.KEY));
    }
    List<Member> earlier =
        members.stream().filter(member -> !member.knows(Format.HISTORY_1)).toList();
    if (!earlier.isEmpty()) {
      return new Pending(
          "An earlier release still runs on %s, or Kafka's ACLs deny it the history topic."
              .formatted(namesOf(earlier)));
    }
    List<Member> unsure = members.stream().filter(member -> member.blobStore() == null).toList();
    if (!unsure.isEmpty()) {
      return new Pending("The blob store's id has not been read by " + namesOf(unsure) + ".");
    }
    return own != null && byStore.containsKey(own)
        ? new Reached(own)
        : new Pending("This gateway's heartbeats do not yet show its blob store's id.");
  }

  /**
   * The odd ones are those outside the largest group, or if groups are even, outside this
   * gateway's.
   */
  private static String explain(Map<String, List<Member>> byStore, @Nullable String own) {
    Map.Entry<String, List<Member>> usual =
        Collections.max(
            byStore.entrySet(),
            Comparator.<Map.Entry<String, List<Member>>>comparingInt(
                    group -> group.getValue().size())
                .thenComparing(group -> group.getKey().equals(own)));
    List<Member> odd =
        byStore.values().stream()
            .flatMap(List::stream)
            .filter(member -> !usual.getValue().contains(member))
            .toList();
    return "The blob store of %s is not that of %s, so no history is sealed. Give every gateway and worker the same 'blobs'."
        .formatted(namesOf(odd), namesOf(usual.getValue().subList(0, 1)));
  }

  private static String namesOf(List<Member> members) {
    int shown = 5;
    return members.stream().limit(shown).map(Member::id).collect(Collectors.joining(", "))
        + (members.size() > shown ? " and " + (members.size() - shown) + " more" : "");
  }
}
