# Closes Drover's pods in both directions. Each policy after this one opens one path.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: drover-deny
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: drover
  policyTypes: [Ingress, Egress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: drover-clients
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/component: gateway
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              drover-client: "true"
      ports:
        - { protocol: TCP, port: 5243 }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: drover-dns
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: drover
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: kube-system
      ports:
        - { protocol: UDP, port: 53 }
        - { protocol: TCP, port: 53 }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: drover-kafka
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: drover
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: kafka
      ports:
        - { protocol: TCP, port: 9092 }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: drover-s3
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: drover
    matchExpressions:
      - { key: app.kubernetes.io/component, operator: In, values: [gateway, worker] }
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: s3
      ports:
        - { protocol: TCP, port: 8333 }
---
# Agents reach models, git hosts and package registries, but no private or link-local address.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: drover-internet
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/component: worker
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
      ports:
        - { protocol: TCP, port: 22 }
        - { protocol: TCP, port: 443 }
---
# Gateways reach an identity provider, forges, webhooks and a tracing service on the internet.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: drover-gateway-internet
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/component: gateway
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
      ports:
        - { protocol: TCP, port: 443 }
        - { protocol: TCP, port: 4318 }
---
# Gateways reach the same inside the cluster, in the namespaces that you label.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: drover-integrations
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/component: gateway
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels:
              drover-integration: "true"
---
# Workers reach a forge, a package mirror or a model inside the cluster, in the namespaces that you label.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: drover-agent-services
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/component: worker
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels:
              drover-agent-service: "true"
---
# An agent that delegates calls a gateway. That takes a policy at each end.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: drover-delegation-out
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/component: worker
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector:
            matchLabels:
              app.kubernetes.io/component: gateway
      ports:
        - { protocol: TCP, port: 5243 }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: drover-delegation-in
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/component: gateway
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/component: worker
      ports:
        - { protocol: TCP, port: 5243 }
