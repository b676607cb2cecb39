{{- define "weir.natsConfig" -}}
{{- $size := .Values.nats.storage.size -}}
{{- $bytes := mul (regexFind "[0-9]+" $size) (get (dict "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776) (regexFind "[MGT]i" $size)) -}}
server_name: $POD_NAME
port: 4222
http_port: 8222
jetstream {
  store_dir: /data
  max_memory_store: 0
  max_file_store: {{ div (mul $bytes 9) 10 }}
  # By default an acknowledged message can wait two minutes for its sync.
  sync_interval: always
}
tls {
  cert_file: /etc/nats/tls.crt
  key_file: /etc/nats/tls.key
  timeout: 10
}
{{- if gt (int .Values.nats.replicas) 1 }}
cluster {
  name: weir
  port: 6222
  # The certificate does not cover the pods' addresses.
  no_advertise: true
  routes: [
    {{- range until (int .Values.nats.replicas) }}
    "tls://{{ include "weir.name" $ }}-nats-{{ . }}.{{ include "weir.natsHost" $ }}:6222"
    {{- end }}
  ]
  tls {
    cert_file: /etc/nats/tls.crt
    key_file: /etc/nats/tls.key
    ca_file: /etc/nats/ca.crt
    timeout: 10
  }
}
{{- end }}
include auth.conf
{{ end }}

{{- if not .Values.nats.external.url }}
{{- $name := printf "%s-nats" (include "weir.name" .) }}
{{- $nats := list . "nats" }}
{{- $config := include "weir.natsConfig" . }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "weir.metadata" $nats | nindent 2 }}
data:
  nats.conf: | {{- trim $config | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata: {{- include "weir.metadata" $nats | nindent 2 }}
spec:
  clusterIP: None
  # Servers become ready only after they have found each other.
  publishNotReadyAddresses: true
  selector: {{- include "weir.selector" $nats | nindent 4 }}
  ports: [{name: client, port: 4222}, {name: cluster, port: 6222}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "weir.metadata" $nats | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "weir.selector" $nats | nindent 6 }}
  policyTypes: [Ingress]
  # The monitoring port asks for no credentials, so it stays closed.
  ingress:
    - ports: [{port: 4222}]
    - ports: [{port: 6222}]
      from:
        - podSelector:
            matchLabels: {{- include "weir.selector" $nats | nindent 14 }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "weir.metadata" $nats | nindent 2 }}
spec:
  serviceName: {{ $name }}
  replicas: {{ .Values.nats.replicas }}
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "weir.selector" $nats | nindent 6 }}
  template:
    metadata:
      labels: {{- include "weir.labels" $nats | nindent 8 }}
      annotations: {{ merge (dict "weir.dev/config" (sha256sum $config)) (.Values.nats.podAnnotations | default dict) | toJson }}
    spec:
      {{- include "weir.pod" $nats | nindent 6 }}
      automountServiceAccountToken: false
      containers:
        - name: nats
          image: {{ quote .Values.nats.image }}
          args: [--config, /etc/nats/nats.conf]
          env:
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: GOMEMLIMIT, valueFrom: {resourceFieldRef: {resource: limits.memory}}}
          ports:
            - {name: client, containerPort: 4222}
            - {name: cluster, containerPort: 6222}
            - {name: monitor, containerPort: 8222}
          # A rolling update moves on only when this server has caught up with every stream.
          startupProbe: {httpGet: {path: /healthz, port: monitor}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 900}
          readinessProbe: {httpGet: {path: "/healthz?js-server-only=true", port: monitor}, timeoutSeconds: 5}
          livenessProbe: {httpGet: {path: "/healthz?js-enabled-only=true", port: monitor}, timeoutSeconds: 5, failureThreshold: 9}
          resources: {{ toJson .Values.nats.resources }}
          securityContext: {{ include "weir.containerSecurity" . }}
          volumeMounts:
            - {name: config, mountPath: /etc/nats, readOnly: true}
            - {name: data, mountPath: /data}
      volumes:
        # The pod waits here until the operator has made the Secret.
        - name: config
          projected:
            sources:
              - configMap: {name: {{ $name }}}
              - secret:
                  name: {{ $name }}
                  items:
                    {{- range list "auth.conf" "ca.crt" "tls.crt" "tls.key" }}
                    - {key: {{ . }}, path: {{ . }}}
                    {{- end }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: {{ .Values.nats.storage.size }}}}
        {{- with .Values.nats.storage.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
{{- include "weir.disruptionBudget" $nats }}
{{- end }}
