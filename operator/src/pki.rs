//! Certificates for the webhook and for the chart's NATS, so that no other operator is needed.

use std::collections::BTreeMap;

use anyhow::Context as _;
use k8s_openapi::{ByteString, api::core::v1::Secret};
use kube::{
    Api,
    api::{ObjectMeta, PostParams},
};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair,
    KeyUsagePurpose,
};

pub const CA: &str = "ca.crt";
pub const CERTIFICATE: &str = "tls.crt";
pub const PRIVATE_KEY: &str = "tls.key";

/// A Secret's entries, all of them text.
pub type Entries = BTreeMap<String, String>;

/// A certificate for `names`, under an authority that signs nothing else: its key is thrown away. Neither expires, so
/// that an operator that is down cannot cause an outage.
pub fn issue(names: Vec<String>) -> anyhow::Result<Entries> {
    let mut authority = CertificateParams::default();
    authority.distinguished_name.push(DnType::CommonName, "Weir authority");
    authority.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    authority.key_usages = vec![KeyUsagePurpose::KeyCertSign];
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;

    let mut leaf = CertificateParams::new(names)?;
    leaf.distinguished_name.push(DnType::CommonName, "Weir");
    // Clustered NATS servers are each other's clients.
    leaf.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth, ExtendedKeyUsagePurpose::ClientAuth];
    leaf.use_authority_key_identifier_extension = true;
    let key = KeyPair::generate()?;
    let certificate = leaf.signed_by(&key, &authority)?;
    let entries = [(CA, authority.pem()), (CERTIFICATE, certificate.pem()), (PRIVATE_KEY, key.serialize_pem())];
    Ok(entries.into_iter().map(|(name, pem)| (name.to_owned(), pem)).collect())
}

/// Reads a Secret, creating it first if it is missing. When two instances race, both end up with the winner's.
pub async fn read_or_create(
    secrets: &Api<Secret>,
    name: &str,
    make: impl FnOnce() -> anyhow::Result<Entries>,
) -> anyhow::Result<Entries> {
    if secrets.get_opt(name).await?.is_none() {
        let metadata = ObjectMeta { name: Some(name.to_owned()), ..Default::default() };
        let secret = Secret { metadata, string_data: Some(make()?), ..Default::default() };
        match secrets.create(&PostParams::default(), &secret).await {
            Err(kube::Error::Api(status)) if status.code == 409 => {}
            other => drop(other?),
        }
    }
    read(secrets, name).await
}

pub async fn read(secrets: &Api<Secret>, name: &str) -> anyhow::Result<Entries> {
    let secret = secrets.get(name).await.with_context(|| format!("cannot read the Secret {name}"))?;
    let text = |(key, ByteString(bytes))| Ok((key, String::from_utf8(bytes)?));
    secret.data.unwrap_or_default().into_iter().map(text).collect()
}

pub fn entry<'a>(entries: &'a Entries, key: &str) -> anyhow::Result<&'a str> {
    entries.get(key).map(String::as_str).with_context(|| format!("the Secret lacks {key}"))
}
