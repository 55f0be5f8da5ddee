# The image workers. scaling.yaml sets the number of replicas. A pool has no port to probe.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pool
spec:
  selector:
    matchLabels: { app: pool }
  template:
    metadata:
      labels: { app: pool }
    spec:
      terminationGracePeriodSeconds: 315 # --drain, and time to hand back the rest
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
            matchLabels: { app: pool }
      containers:
        - name: pool
          image: actiond
          args: [pool, actiond_workers.image, --workers, "2", --drain, "300"]
          envFrom:
            - configMapRef: { name: settings }
            - secretRef: { name: s3 }
          env:
            - { name: ACTIOND_CURVE, value: /keys/peer.key }
          resources:
            requests: { cpu: "2", memory: 2Gi }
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
  name: pool
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app: pool }
