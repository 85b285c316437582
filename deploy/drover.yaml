# The configuration of the gateways and workers in docker-compose.yml.
blobs:
  s3:
    endpoint: ${DROVER_S3_ENDPOINT}
    bucket: drover
    region: us-east-1
    accessKey: ${DROVER_S3_ACCESS_KEY}
    secretKey: ${DROVER_S3_SECRET_KEY}
worker:
  gatewayUrl: http://gateway-1:5243
