# Teaches Argo CD the health of Weir's resources:
#   kubectl -n argocd patch configmap argocd-cm --patch-file charts/argocd-health.yaml
data:
  resource.customizations.health.weir.dev_ProcessGroup: &check |
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "The operator has not seen this change yet"}
    end
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end
    local verdicts = {
      {"Valid", "False", "Degraded"},
      {"Degraded", "True", "Degraded"},
      {"Completed", "True", "Healthy"},
      {"Progressing", "True", "Progressing"},
      {"Ready", "True", "Healthy"},
      {"Ready", "False", "Progressing"},
    }
    for _, verdict in ipairs(verdicts) do
      local condition = conditions[verdict[1]]
      if condition ~= nil and condition.status == verdict[2] then
        return {status = verdict[3], message = condition.message}
      end
    end
    return {status = "Progressing", message = "The operator has not reported yet"}
  resource.customizations.health.weir.dev_PortConnection: *check
