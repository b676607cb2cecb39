{{- /* Helm never upgrades what is in a chart's crds folder, so these are templates. */}}
{{- if .Values.crds.install }}
{{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Prune=false,Delete=false" }}
{{- range $path, $_ := .Files.Glob "definitions/*.yaml" }}
---
{{ merge ($.Files.Get $path | fromYaml) (dict "metadata" (dict "annotations" $keep)) | toYaml }}
{{- else }}
{{- fail "the CRDs are missing: the chart's `definitions` must be a symbolic link to the checkout's crds folder" }}
{{- end }}
{{- end }}
