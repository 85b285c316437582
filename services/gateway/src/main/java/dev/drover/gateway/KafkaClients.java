package dev.drover.gateway;

import dev.drover.gateway.audit.AuditTopic;
import dev.drover.gateway.control.WorkerMessenger;
import dev.drover.gateway.history.KafkaHistoryLog;
import dev.drover.gateway.log.Replica;
import dev.drover.platform.blobs.BlobStoreId;
import dev.drover.platform.capabilities.Capabilities;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.Sender;
import dev.drover.platform.members.Membership;
import dev.drover.platform.settings.SettingsLog;

/**
 * A gateway's readers and writers of Kafka.
 *
 * @param sender for what is sent again if it is lost
 */
record KafkaClients(
    Cluster cluster,
    Capabilities capabilities,
    Replica replica,
    KafkaHistoryLog historyLog,
    BlobStoreId blobStoreId,
    Sender sender,
    WorkerMessenger messenger,
    SettingsLog settings,
    AuditTopic audit,
    Membership membership) {}
