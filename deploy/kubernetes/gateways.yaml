# The HTTP API. Point your ingress at the Service.
apiVersion: v1
kind: Service
metadata:
  name: actiond
spec:
  selector: { app: gateway }
  ports: [{ name: http, port: 8000 }]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
spec:
  replicas: 2
  selector:
    matchLabels: { app: gateway }
  template:
    metadata:
      labels: { app: gateway }
    spec:
      terminationGracePeriodSeconds: 30
      enableServiceLinks: false # the Service named actiond would set ACTIOND_PORT to a URL
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: gateway }
      containers:
        - name: gateway
          image: actiond
          args: [gateway]
          envFrom:
            - configMapRef: { name: settings }
            - secretRef: { name: s3 }
          env:
            - { name: ACTIOND_CURVE, value: /keys/peer.key }
            - name: ACTIOND_API_KEY
              valueFrom:
                secretKeyRef: { name: actiond, key: api-key }
          ports: [{ name: http, containerPort: 8000 }]
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 4 # outlasts a change of leader, which every gateway sees at once
          lifecycle:
            preStop:
              exec: { command: [sleep, "5"] } # until the Service stops sending requests here
          resources:
            requests: { cpu: 500m, memory: 256Mi }
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: keys, mountPath: /keys, readOnly: true }
      volumes:
        - { name: tmp, emptyDir: {} }
        - name: keys
          secret:
            secretName: curve
            items: [{ key: peer.key, path: peer.key }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: gateway
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app: gateway }
