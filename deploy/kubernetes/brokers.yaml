# A leader and a standby, each with a name of its own.
apiVersion: v1
kind: Service
metadata:
  name: broker
spec:
  clusterIP: None
  publishNotReadyAddresses: true # a broker may lead before its probe has passed
  selector: { app: broker }
  ports: [{ name: zeromq, port: 5570 }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: broker
spec:
  replicas: 2 # ACTIOND_BROKER in settings.yaml names each
  serviceName: broker
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app: broker }
  template:
    metadata:
      labels: { app: broker }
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
            matchLabels: { app: broker }
      containers:
        - name: broker
          image: actiond
          args: [broker, --bind, "tcp://0.0.0.0:5570"]
          envFrom:
            - configMapRef: { name: settings }
            - secretRef: { name: s3 }
          env:
            - { name: ACTIOND_CURVE, value: /keys/broker.key }
            - name: ACTIOND_STORE
              valueFrom:
                secretKeyRef: { name: actiond, key: store }
          ports: [{ name: zeromq, containerPort: 5570 }]
          # A standby listens too, so it is as ready as the leader.
          readinessProbe:
            tcpSocket: { port: zeromq }
          resources:
            requests: { cpu: "1", memory: 512Mi }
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
            items: [{ key: broker.key, path: broker.key }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: broker
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app: broker }
