//! Values for `#{name}`.

use std::borrow::Cow;

use indexmap::IndexMap;
use kube::CustomResource;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::Value;

use crate::{Scalar, is_default};

pub type Parameters = IndexMap<String, Parameter>;

/// A parameter's value, or where to find it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Parameter {
    Value(Scalar),
    /// A sensitive value. With `as_file` the parameter is the path of a file that holds it.
    Secret {
        secret_key_ref: KeyRef,
        #[serde(skip_serializing_if = "is_default")]
        as_file: bool,
    },
    ConfigMap {
        config_map_key_ref: KeyRef,
    },
}

/// One key of a Secret or ConfigMap in the same namespace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct KeyRef {
    pub name: String,
    pub key: String,
}

impl<'de> Deserialize<'de> for Parameter {
    // By hand, because an untagged enum cannot say which field is misspelt.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        struct Reference {
            secret_key_ref: Option<KeyRef>,
            config_map_key_ref: Option<KeyRef>,
            #[serde(default)]
            as_file: bool,
        }

        let value = Value::deserialize(deserializer)?;
        if !value.is_object() {
            return value.try_into().map(Self::Value).map_err(D::Error::custom);
        }
        let Reference { secret_key_ref, config_map_key_ref, as_file } =
            Reference::deserialize(value).map_err(D::Error::custom)?;
        match (secret_key_ref, config_map_key_ref) {
            (Some(secret_key_ref), None) => Ok(Self::Secret { secret_key_ref, as_file }),
            (None, Some(config_map_key_ref)) if !as_file => Ok(Self::ConfigMap { config_map_key_ref }),
            (None, Some(_)) => Err(D::Error::custom("asFile needs secretKeyRef")),
            _ => Err(D::Error::custom("expected a value, or one of secretKeyRef and configMapKeyRef")),
        }
    }
}

impl JsonSchema for Parameter {
    fn schema_name() -> Cow<'static, str> {
        "Parameter".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Scalar::json_schema(generator)
    }
}

/// The context's parameters.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(group = "weir.dev", version = "v1alpha1", kind = "ParameterContext", namespaced, category = "weir")]
#[kube(doc = "Parameter values that the ProcessGroups of a namespace share.")]
#[kube(derive = "PartialEq", derive = "Default")]
#[kube(printcolumn(name = "Inherits", type_ = "string", json_path = ".spec.inherits"))]
#[kube(printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ParameterContextSpec {
    /// Other ParameterContexts to draw on. This context's own values win, then the earliest listed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inherits: Vec<String>,
    /// Each is a value, `{secretKeyRef: {name, key}}` (add `asFile: true` for a path to it) or
    /// `{configMapKeyRef: {name, key}}`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parameters: Parameters,
    /// Notes for people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub comments: Option<String>,
}
