# A whole cluster on one machine. See docs/operating/compose.md.
name: drover

x-health: &health
  interval: 5s
  timeout: 5s
  retries: 3
  start_period: 2m

x-drover: &drover
  build:
    context: .
    args:
      NPM_PACKAGES: ${NPM_PACKAGES:-}
  restart: unless-stopped
  read_only: true
  # Docker's default is noexec, and tools run what they unpack there.
  tmpfs: ["/tmp:exec,mode=1777"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  healthcheck:
    <<: *health
    test: [CMD, curl, -fsS, "http://127.0.0.1:5244/readyz"]

x-storage-user: &storage-user
  <<: *drover
  configs:
    - { source: drover, target: /etc/drover/drover.yaml }
  depends_on:
    kafka: { condition: service_healthy }
    s3: { condition: service_healthy }

x-storage: &storage
  DROVER_CONFIG: /etc/drover/drover.yaml
  DROVER_KAFKA: kafka:9092
  DROVER_KEYSET: ${DROVER_KEYSET:-}
  DROVER_S3_ENDPOINT: http://s3:8333
  DROVER_S3_ACCESS_KEY: &access-key ${DROVER_S3_ACCESS_KEY:?Set it to a random string.}
  DROVER_S3_SECRET_KEY: &secret-key ${DROVER_S3_SECRET_KEY:?Set it to a random string.}

x-gateway: &gateway
  <<: *storage-user
  command: [gateway]
  environment:
    <<: *storage
    DROVER_TOKEN: ${DROVER_TOKEN:?Set it to a random string.}
  healthcheck:
    <<: *health
    test: [CMD, curl, -fsS, "http://127.0.0.1:5243/readyz"]

x-worker: &worker
  <<: *storage-user
  environment:
    <<: *storage
    DROVER_DRAIN_TIMEOUT: 5m
  # The agents' API keys.
  env_file:
    - { path: deploy/agents.env, required: false }
  # The drain, 45 s to close, and a margin.
  stop_grace_period: 6m
  # A drain needs a gateway, and Compose stops a service before those that it depends on.
  depends_on:
    gateway-1: { condition: service_healthy }
    gateway-2: { condition: service_healthy }

services:
  gateway-1:
    <<: *gateway
    ports: ["127.0.0.1:${GATEWAY_1_PORT:-5243}:5243"]
    volumes: ["gateway-1:/home/drover"]

  gateway-2:
    <<: *gateway
    ports: ["127.0.0.1:${GATEWAY_2_PORT:-5253}:5243"]
    volumes: ["gateway-2:/home/drover"]

  worker-1:
    <<: *worker
    command: [worker, --id, worker-1]
    volumes: ["worker-1:/home/drover"]

  worker-2:
    <<: *worker
    command: [worker, --id, worker-2]
    volumes: ["worker-2:/home/drover"]

  discovery:
    <<: *drover
    command: [discovery]
    environment:
      DROVER_KAFKA: kafka:9092
    volumes: ["discovery:/home/drover"]
    depends_on:
      kafka: { condition: service_healthy }

  kafka:
    image: apache/kafka:4.1.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    stop_grace_period: 1m
    healthcheck:
      <<: *health
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]
      # Each check starts a JVM.
      interval: 30s
      timeout: 30s

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command:
      - server
      - -dir=/data
      # The master, the volume server and the filer ask for no key, so they stay on loopback.
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.volumePreallocate=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
      - -volume.preStopSeconds=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: *access-key
      AWS_SECRET_ACCESS_KEY: *secret-key
    volumes: ["s3:/data"]
    stop_grace_period: 1m
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO-, "http://127.0.0.1:8333/healthz"]

configs:
  drover:
    file: deploy/drover.yaml

volumes:
  discovery:
  gateway-1:
  gateway-2:
  kafka:
  s3:
  worker-1:
  worker-2:
