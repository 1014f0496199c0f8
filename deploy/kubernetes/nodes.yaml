# A StatefulSet only for its stable names and its one-by-one updates. A node keeps nothing on disk.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: baton
spec:
  replicas: 3
  serviceName: baton-nodes
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: baton}
  template:
    metadata:
      labels: {app.kubernetes.io/name: baton}
    spec:
      # A leader hands over within 20 s.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app.kubernetes.io/name: baton}
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: topology.kubernetes.io/zone
                labelSelector:
                  matchLabels: {app.kubernetes.io/name: baton}
      containers:
        - name: baton
          image: baton
          envFrom:
            - secretRef: {name: baton}
          env:
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
            - {name: XDG_CACHE_HOME, value: /tmp}
          ports:
            - {name: grpc, containerPort: 7400}
            - {name: http, containerPort: 7480}
          # With api.tls, give each probe "scheme: HTTPS". None needs the token or a certificate.
          startupProbe:
            httpGet: {path: /liveness, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /liveness, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          # Ready means leading or able to take over, so an update never stops the last such node.
          readinessProbe:
            httpGet: {path: /readiness, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/baton, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: baton}}
        - {name: tmp, emptyDir: {sizeLimit: 256Mi}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: baton
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: baton}
