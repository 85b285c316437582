# The base, with workers that confine their agents: bubblewrap, the egress proxy and limits.
# It needs Kubernetes 1.33 and user namespaces: see docs/operating/kubernetes.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: drover
resources:
  - ../base
patches:
  - path: worker.yaml
  - path: namespace.yaml
