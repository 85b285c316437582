# One replica and no disruption budget: sessions go on while discovery is down.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: drover-discovery
spec:
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels:
      app.kubernetes.io/component: discovery
  template:
    metadata:
      labels:
        app.kubernetes.io/component: discovery
    spec:
      terminationGracePeriodSeconds: 60
      automountServiceAccountToken: false
      # A Service named "drover" would otherwise set DROVER_PORT.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: discovery
          image: drover
          args: [discovery]
          envFrom:
            - configMapRef: { name: drover-settings }
            - secretRef: { name: drover-kafka-discovery, optional: true }
          env:
            - { name: DROVER_CONFIG, value: /etc/drover/drover-discovery.yaml }
            - { name: DROVER_JAVA_OPTS, value: "-XX:MaxRAMPercentage=50" }
          ports:
            - { name: probes, containerPort: 5244 }
          startupProbe:
            httpGet: { path: /healthz, port: probes }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: { path: /healthz, port: probes }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: probes }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 2
          resources:
            requests: { cpu: 100m, memory: 512Mi }
            limits: { memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/drover, readOnly: true }
            - { name: home, mountPath: /home/drover }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: config, configMap: { name: drover-files } }
        - { name: home, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
