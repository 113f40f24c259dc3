apiVersion: apps/v1
kind: Deployment
metadata:
  name: charge
spec:
  # No `replicas`: KEDA sets it.
  selector:
    matchLabels: {app.kubernetes.io/name: charge}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels: {app.kubernetes.io/name: charge}
    spec:
      # Longer than shutdown_timeout in app.yaml, so that the last commit is not cut off.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: charge
          args: [run, /etc/penstock/app.yaml]
          env:
            - {name: KAFKA_BROKERS, value: "kafka:9092"}
          ports:
            - {name: http, containerPort: 9464}
          # The port opens once the plugin is built, which may mean connecting to something.
          startupProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /livez, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/penstock, readOnly: true}
            - {name: run, mountPath: /run/penstock}
      volumes:
        - name: config
          configMap: {name: charge}
        - name: run
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
