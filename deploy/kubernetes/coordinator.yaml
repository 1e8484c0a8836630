# For clients.
apiVersion: v1
kind: Service
metadata:
  name: quern
spec:
  selector: { app.kubernetes.io/name: quern, app.kubernetes.io/component: coordinator }
  ports:
    - { name: mysql, port: 3307 }
    - { name: http, port: 8307 }
---
# For workers. The coordinator isn't ready until one has joined, so they must reach it before it is.
apiVersion: v1
kind: Service
metadata:
  name: quern-rpc
spec:
  publishNotReadyAddresses: true
  selector: { app.kubernetes.io/name: quern, app.kubernetes.io/component: coordinator }
  ports:
    - { name: rpc, port: 9307 }
---
# Unlike a StatefulSet, this replaces a pod whose machine is silent. That is safe: the new one takes over in the store.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: quern-coordinator
spec:
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: { app.kubernetes.io/name: quern, app.kubernetes.io/component: coordinator }
  template:
    metadata:
      labels: { app.kubernetes.io/name: quern, app.kubernetes.io/component: coordinator }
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
      # The default would leave the cluster without a coordinator for five minutes.
      tolerations:
        - { key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 10 }
        - { key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 10 }
      containers:
        - name: coordinator
          image: quern
          args: [coordinator]
          envFrom:
            - configMapRef: { name: quern }
            - secretRef: { name: quern-s3, optional: true }
          env:
            - { name: QUERN_SECRET_FILE, value: /secrets/cluster-secret }
            - { name: QUERN_ROOT_PASSWORD_FILE, value: /secrets/root-password }
          ports:
            - { name: mysql, containerPort: 3307 }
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
          resources:
            requests: { cpu: "1", memory: 2Gi }
            limits: { memory: 2Gi }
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
              - { key: root-password, path: root-password }
        - name: scratch
          emptyDir: { sizeLimit: 20Gi }
