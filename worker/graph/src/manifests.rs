//! The resources that may refer to each other.

use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use weir_crds::{ControllerService, ParameterContext, PortConnection, ProcessGroup};

/// A resource that names no namespace counts as being in whichever one it is sought from, as `kubectl apply -n` may
/// put it anywhere.
#[derive(Clone, Default)]
pub struct Manifests {
    pub groups: Vec<ProcessGroup>,
    pub connections: Vec<PortConnection>,
    pub contexts: Vec<ParameterContext>,
    pub services: Vec<ControllerService>,
    pub config_maps: Vec<ConfigMap>,
    pub secrets: Vec<Secret>,
}

impl Manifests {
    pub fn group(&self, namespace: Option<&str>, name: &str) -> Option<&ProcessGroup> {
        find(&self.groups, namespace, name)
    }

    pub fn secret(&self, namespace: Option<&str>, name: &str) -> Option<&Secret> {
        find(&self.secrets, namespace, name)
    }
}

pub(crate) trait Named {
    fn metadata(&self) -> &ObjectMeta;

    fn name(&self) -> &str {
        self.metadata().name.as_deref().unwrap_or_default()
    }

    fn namespace(&self) -> Option<&str> {
        self.metadata().namespace.as_deref()
    }
}

macro_rules! named {
    ($($type:ty),*) => {$(
        impl Named for $type {
            fn metadata(&self) -> &ObjectMeta {
                &self.metadata
            }
        }
    )*};
}
named!(ProcessGroup, PortConnection, ParameterContext, ControllerService, ConfigMap, Secret);

pub(crate) fn visible<'a, T: Named>(all: &'a [T], namespace: Option<&str>) -> impl Iterator<Item = &'a T> {
    all.iter().filter(move |it| it.namespace().zip(namespace).is_none_or(|(its, ours)| its == ours))
}

pub(crate) fn names<'a, T: Named>(all: &'a [T], namespace: Option<&str>) -> impl Iterator<Item = &'a str> {
    visible(all, namespace).map(Named::name)
}

pub(crate) fn find<'a, T: Named>(all: &'a [T], namespace: Option<&str>, name: &str) -> Option<&'a T> {
    visible(all, namespace).filter(|it| it.name() == name).min_by_key(|it| it.namespace() != namespace)
}
