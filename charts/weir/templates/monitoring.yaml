{{- define "weir.monitoringMetadata" -}}
{{- $metadata := include "weir.metadata" . | fromYaml -}}
{{- merge $metadata (dict "labels" (first .).Values.monitoring.labels) | toJson -}}
{{- end }}

{{- if .Values.monitoring.podMonitor }}
{{- if not .Values.monitoring.namespace }}
{{- fail "monitoring.podMonitor needs monitoring.namespace: the workers admit scrapes only from there" }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {{ include "weir.monitoringMetadata" (list . "operator") }}
spec:
  selector:
    matchLabels: {{- include "weir.selector" (list . "operator") | nindent 6 }}
  # A figure's namespace is that of the resource that it describes, not the operator's.
  podMetricsEndpoints: [{port: metrics, honorLabels: true}]
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {{ include "weir.monitoringMetadata" (list . "workers") }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: weir-worker}
  namespaceSelector: {{ with .Values.watchNamespaces }}{matchNames: {{ toJson . }}}{{ else }}{any: true}{{ end }}
  podMetricsEndpoints: [{port: api}]
{{- end }}

{{- if .Values.monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{ include "weir.monitoringMetadata" (list . "alerts") }}
spec: {{- .Files.Get "monitoring/alerts.yaml" | nindent 2 }}
{{- end }}

{{- if .Values.monitoring.dashboard }}
{{- $metadata := include "weir.monitoringMetadata" (list . "dashboard") | fromJson }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{ merge $metadata (dict "labels" (dict "grafana_dashboard" "1")) | toJson }}
data:
  weir.json: {{ .Files.Get "monitoring/dashboard.json" | toJson }}
{{- end }}
