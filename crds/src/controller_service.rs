//! Controller services, inside a group or shared by a namespace.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Properties, is_default};

/// A controller service for one group and the groups nested in it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Service {
    /// What properties call it. Unique in this resource.
    pub name: String,
    /// NiFi's name for the service, such as JsonTreeReader. `weir components` lists them.
    #[serde(rename = "type")]
    pub type_: String,
    /// The nested group that holds it. Default: the top level.
    #[serde(default, skip_serializing_if = "is_default")]
    pub group: Option<String>,
    /// NiFi's properties, as strings, numbers or booleans. `#{name}` inserts a parameter.
    #[serde(default, skip_serializing_if = "is_default")]
    pub properties: Properties,
    /// Enabled (the default) or Disabled.
    #[serde(default, skip_serializing_if = "is_default")]
    pub state: ServiceState,
    /// Notes for people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub comments: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ServiceState {
    #[default]
    Enabled,
    Disabled,
}

/// The service's definition.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(group = "weir.dev", version = "v1alpha1", kind = "ControllerService", namespaced, category = "weir")]
#[kube(doc = "A controller service that any ProcessGroup in the namespace may use by name.")]
#[kube(derive = "PartialEq", derive = "Default")]
#[kube(printcolumn(name = "Type", type_ = "string", json_path = ".spec.type"))]
#[kube(printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ControllerServiceSpec {
    /// NiFi's name for the service, such as JsonTreeReader. `weir components` lists them.
    #[serde(rename = "type")]
    pub type_: String,
    /// NiFi's properties, as strings, numbers or booleans. `#{name}` inserts a parameter.
    #[serde(default, skip_serializing_if = "is_default")]
    pub properties: Properties,
    /// The ParameterContexts that its properties draw on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parameter_contexts: Vec<String>,
    /// Its own parameters, which override those of its contexts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parameters: crate::Parameters,
    /// Enabled (the default) or Disabled.
    #[serde(default, skip_serializing_if = "is_default")]
    pub state: ServiceState,
    /// Notes for people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub comments: Option<String>,
}
