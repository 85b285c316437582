# The configuration of gateways and workers. Keep "kafka" the same in drover-discovery.yaml.
kafka:
  prefix: drover
blobs:
  s3:
    endpoint: ${DROVER_S3_ENDPOINT}
    bucket: ${DROVER_S3_BUCKET}
    region: ${DROVER_S3_REGION}
    accessKey: ${DROVER_S3_ACCESS_KEY}
    secretKey: ${DROVER_S3_SECRET_KEY}
worker:
  gatewayUrl: http://drover-gateway:5243
# With a limit set, a worker also kills its largest session before its container runs out of memory.
limits:
  sessionMemory: 6GiB
