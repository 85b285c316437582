#!/bin/sh
# The Kafka stand-in's command, and by a link its kafka-topics.sh.
set -eu
export CLASSPATH='/opt/kafka/libs/*'

case $0 in
*/kafka-topics.sh) exec java -XX:TieredStopAtLevel=1 org.apache.kafka.tools.TopicCommand "$@" ;;
esac

# Apache's image uses this class of Kafka's to turn the variables into settings and to format the disk.
if [ ! -e /opt/kafka/config/server.properties ]; then
  CLUSTER_ID=ZHJvdmVyLXN0YW5kLWluIQ java kafka.docker.KafkaDockerWrapper setup \
    --default-configs-dir /none --mounted-configs-dir /none --final-configs-dir /opt/kafka/config
fi
exec java -Xmx1g -XX:TieredStopAtLevel=1 kafka.Kafka /opt/kafka/config/server.properties
