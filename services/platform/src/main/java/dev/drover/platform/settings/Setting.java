package dev.drover.platform.settings;

/** A record of the settings topic. The start of its key says which kind it is. */
public sealed interface Setting
    permits StoredAgent,
        StoredProject,
        StoredSecret,
        StoredInstall,
        StoredRefresh,
        StoredPolicy,
        StoredClaim,
        StoredToken,
        StoredWebhook,
        StoredTeam,
        StoredIdentity,
        StoredRemoval,
        StoredProfile,
        StoredTrigger,
        StoredTopic {
  int FORMAT = 1;

  /** The version of its format. */
  int v();

  String key();
}
