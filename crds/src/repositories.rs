//! Where a group keeps its FlowFiles, their content and their history.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Size, is_default};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Repositories {
    /// The size of each replica's volume. It can grow but not shrink. Default: 2Gi.
    #[serde(default, skip_serializing_if = "is_default")]
    pub size: Option<Size>,
    /// The volume's StorageClass. Default: the cluster's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub storage_class_name: Option<String>,
    /// The bytes that each replica may write in a second, such as `20Mi`. Default: no cap.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_write_rate: Option<Size>,
    /// The content repository.
    #[serde(default, skip_serializing_if = "is_default")]
    pub content: ContentRepository,
    /// The provenance repository.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provenance: ProvenanceRepository,
    /// A bucket for content and events, so that history outlives a replica.
    #[serde(default, skip_serializing_if = "is_default")]
    pub archive: Option<Bucket>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ContentRepository {
    /// How many FlowFiles may share one content claim.
    #[schemars(range(min = 1))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_flow_files_per_claim: Option<u32>,
    /// A claim of this size takes no further content.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_appendable_size: Option<Size>,
    /// How much content that no queue needs is kept for viewing and replay.
    #[serde(default, skip_serializing_if = "is_default")]
    pub archive_size: Option<Size>,
    /// Gives content a volume of its own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub volume: Option<RepositoryVolume>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ProvenanceRepository {
    /// Events older than this are removed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_age: Option<String>,
    /// The oldest events are removed beyond this size, which must fit the volume.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_size: Option<Size>,
    /// Gives provenance a volume of its own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub volume: Option<RepositoryVolume>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RepositoryVolume {
    /// Its size, for each replica. It can grow but not shrink.
    pub size: Size,
    /// Its StorageClass. Default: that of the main volume.
    #[serde(default, skip_serializing_if = "is_default")]
    pub storage_class_name: Option<String>,
}

/// A place in an object store.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Bucket {
    /// `s3://bucket/prefix`, `gs://bucket/prefix` or `az://container/prefix`.
    pub url: String,
    /// Settings of the store that are not secret, such as `aws_region` and `aws_endpoint`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub options: IndexMap<String, crate::Scalar>,
    /// A Secret whose keys are further settings, such as `aws_access_key_id` and `aws_secret_access_key`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub credentials_secret: Option<String>,
}
