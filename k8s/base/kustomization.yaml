# Drover's services. Kafka, S3 and the Secret "drover" are yours: see docs/operating/kubernetes.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: drover
resources:
  - namespace.yaml
  - gateway.yaml
  - worker.yaml
  - discovery.yaml
  - network-policies.yaml
labels:
  - pairs:
      app.kubernetes.io/name: drover
    includeSelectors: true
configMapGenerator:
  - name: drover-settings
    literals:
      - DROVER_KAFKA=kafka.kafka.svc:9092
      - DROVER_S3_ENDPOINT=http://s3.s3.svc:8333
      - DROVER_S3_BUCKET=drover
      - DROVER_S3_REGION=us-east-1
  - name: drover-files
    files:
      - drover.yaml
      - drover-discovery.yaml
