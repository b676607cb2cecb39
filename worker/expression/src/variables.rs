use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::hash::BuildHasher;
use std::sync::LazyLock;

/// What the names in an expression refer to: usually a FlowFile's attributes.
pub trait Variables {
    fn get(&self, name: &str) -> Option<Cow<'_, str>>;

    /// Visits every name and value, for `anyMatchingAttribute` and `allMatchingAttributes`.
    fn for_each(&self, visit: &mut dyn FnMut(&str, &str));

    /// The component's stored state, for `getStateValue`.
    fn state(&self, _name: &str) -> Option<Cow<'_, str>> {
        None
    }
}

impl Variables for () {
    fn get(&self, _name: &str) -> Option<Cow<'_, str>> {
        None
    }

    fn for_each(&self, _visit: &mut dyn FnMut(&str, &str)) {}
}

impl Variables for BTreeMap<String, String> {
    fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        BTreeMap::get(self, name).map(Cow::from)
    }

    fn for_each(&self, visit: &mut dyn FnMut(&str, &str)) {
        self.iter().for_each(|(name, value)| visit(name, value));
    }
}

impl<S: BuildHasher> Variables for HashMap<String, String, S> {
    fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        HashMap::get(self, name).map(Cow::from)
    }

    fn for_each(&self, visit: &mut dyn FnMut(&str, &str)) {
        self.iter().for_each(|(name, value)| visit(name, value));
    }
}

impl Variables for &[(&str, &str)] {
    fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        find(self, name)
    }

    fn for_each(&self, visit: &mut dyn FnMut(&str, &str)) {
        self.iter().for_each(|(name, value)| visit(name, value));
    }
}

impl<const N: usize> Variables for [(&str, &str); N] {
    fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        find(self, name)
    }

    fn for_each(&self, visit: &mut dyn FnMut(&str, &str)) {
        Variables::for_each(&self.as_slice(), visit);
    }
}

fn find<'a>(pairs: &[(&str, &'a str)], name: &str) -> Option<Cow<'a, str>> {
    pairs.iter().find(|pair| pair.0 == name).map(|pair| pair.1.into())
}

/// Families of environment variables that configure Weir itself, or the stores that it signs in to.
const PRIVATE_PREFIXES: [&str; 9] =
    ["WEIR_", "NATS_", "AWS_", "AZURE_", "GOOGLE_", "GCP_", "MSI_", "IDENTITY_", "SERVICE_ACCOUNT"];

fn is_private(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    // A proxy's address often holds a password.
    PRIVATE_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) || name.ends_with("_PROXY") || name == "KUBECONFIG"
}

/// The environment variable that a name falls back to when no attribute has it.
pub(crate) fn environment(name: &str) -> Option<&'static str> {
    static SNAPSHOT: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
        std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .filter(|(name, _)| !is_private(name))
            .collect()
    });
    BTreeMap::get(&SNAPSHOT, name).map(String::as_str)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_private() {
        for name in ["WEIR_NATS_PASSWORD", "NATS_CREDS", "AWS_SECRET_ACCESS_KEY", "azure_client_secret", "https_proxy"]
        {
            assert!(is_private(name), "{name}");
        }
        for name in ["HOME", "HOSTNAME", "WEIRD", "REGION"] {
            assert!(!is_private(name), "{name}");
        }
    }
}
