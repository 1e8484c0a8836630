apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: quern-worker
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: quern, app.kubernetes.io/component: worker }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: quern-worker
spec:
  replicas: 3
  selector:
    matchLabels: { app.kubernetes.io/name: quern, app.kubernetes.io/component: worker }
  template:
    metadata:
      labels: { app.kubernetes.io/name: quern, app.kubernetes.io/component: worker }
    spec:
      automountServiceAccountToken: false
      # The service named quern would otherwise set QUERN_PORT, which is the variable of --port.
      enableServiceLinks: false
      # Longer than a node's drain.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: quern, app.kubernetes.io/component: worker }
      containers:
        - name: worker
          image: quern
          args: [worker]
          envFrom:
            - configMapRef: { name: quern }
            - secretRef: { name: quern-s3, optional: true }
          env:
            - { name: QUERN_SECRET_FILE, value: /secrets/cluster-secret }
            - { name: QUERN_COORDINATOR, value: "quern-rpc:9307" }
            - { name: QUERN_CACHE_SIZE, value: 20G }
          ports:
            - { name: http, containerPort: 8307 }
            - { name: rpc, containerPort: 9307 }
          startupProbe:
            httpGet: { path: /health, port: http }
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /health, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /ready, port: http }
            periodSeconds: 2
            timeoutSeconds: 5
          # A worker takes its --memory and --threads from the limits.
          resources:
            limits: { cpu: "4", memory: 8Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: secrets, mountPath: /secrets, readOnly: true }
            - { name: scratch, mountPath: /scratch }
      volumes:
        - name: secrets
          secret:
            secretName: quern
            defaultMode: 288 # 0440
            items:
              - { key: cluster-secret, path: cluster-secret }
        - name: scratch
          emptyDir: { sizeLimit: 60Gi }
