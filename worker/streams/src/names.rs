//! The names that a group has on NATS.

use sha2::{Digest, Sha256};
use weir_crds::ProcessGroup;

/// The namespace of a manifest that names none.
pub(crate) const DEFAULT_NAMESPACE: &str = "default";

/// One token, for a subject or a stream's name. It is readable, and differs whenever the parts do.
pub(crate) fn token(parts: &[&str]) -> String {
    let plain = |part: &&str| part.chars().take(48).map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect();
    let readable: Vec<String> = parts.iter().map(plain).collect();
    format!("{}_{}", readable.join("_"), hex::encode(&Sha256::digest(parts.join("\0"))[..8]))
}

/// Whether a ControllerService of this type has a cache that its users share.
pub fn is_cache(type_name: &str) -> bool {
    type_name.to_ascii_lowercase().ends_with("mapcacheclientservice")
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GroupId {
    pub namespace: String,
    pub name: String,
}

impl GroupId {
    pub fn new(namespace: &str, name: &str) -> Self {
        Self { namespace: namespace.to_owned(), name: name.to_owned() }
    }

    pub fn of(group: &ProcessGroup) -> Self {
        let namespace = group.metadata.namespace.as_deref().unwrap_or(DEFAULT_NAMESPACE);
        Self::new(namespace, group.metadata.name.as_deref().unwrap_or_default())
    }

    pub(crate) fn token(&self) -> String {
        token(&[&self.namespace, &self.name])
    }

    /// The bucket of its lanes, its primary and its processors' state.
    pub fn state_bucket(&self) -> String {
        format!("weir-state_{}", self.token())
    }

    /// The bucket of the caches that it declares itself.
    pub fn cache_bucket(&self) -> String {
        format!("weir-cache_{}", self.token())
    }

    /// The bucket of a ControllerService in its namespace.
    pub fn shared_cache_bucket(&self, service: &str) -> String {
        format!("weir-shared_{}", token(&[&self.namespace, service]))
    }

    /// Where its replicas tell each other that they are alive.
    pub fn members_subject(&self) -> String {
        format!("weir.members.{}", self.token())
    }

    /// Replies come under a prefix of its own, because the right to the usual one would expose every group's.
    pub(crate) fn inbox_prefix(&self) -> String {
        format!("weir.inbox.{}", self.token())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_read_alike_get_different_tokens_without_wildcards() {
        let tokens = [token(&["a.b", "c"]), token(&["a-b", "c"]), token(&["a", "b_c"]), token(&["a*b", "c"])];
        for (index, token) in tokens.iter().enumerate() {
            assert!(!tokens[..index].contains(token));
            assert!(!token.contains(['.', '*', '>', ' ']));
        }
    }
}
