//! CryptographicHashContent, and NiFi 1.x's HashContent on the same code.

use std::io::{self, Write};

use weir_expression::java::digest::{self, DynDigest};
use weir_flow::{ConfigError, Declaration, Example, Fault, Kind, Processor, Property, Result, Session, SmolStr};

use crate::common::{FAILURE, SUCCESS, choices};

const FAIL_WHEN_EMPTY: Property =
    Property::new("Fail When Content Empty", Kind::Boolean, "Sends empty FlowFiles to `failure`.")
        .aliases(&["fail_when_empty"])
        .default("false");
const ALGORITHM: Property = Property::new(
    "Hash Algorithm",
    choices![
        "MD2",
        "MD5",
        "SHA-1",
        "SHA-224",
        "SHA-256",
        "SHA-384",
        "SHA-512",
        "SHA-512/224",
        "SHA-512/256",
        "SHA3-224",
        "SHA3-256",
        "SHA3-384",
        "SHA3-512",
        "BLAKE2-160",
        "BLAKE2-256",
        "BLAKE2-384",
        "BLAKE2-512"
    ],
    "The hash function. BLAKE2 is BLAKE2b.",
)
.aliases(&["hash_algorithm"])
.default("SHA-256");

pub static DECLARATION: Declaration = Declaration {
    properties: &[FAIL_WHEN_EMPTY, ALGORITHM],
    relationships: &[SUCCESS, FAILURE],
    writes: &[("content_<algorithm>", "The hash, in hexadecimal.")],
    example: Some(Example {
        properties: &[],
        given: &[(&[], "abc")],
        expect: &[(
            "success",
            &[("content_SHA-256", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad")],
            None,
        )],
    }),
    ..Declaration::processor("CryptographicHashContent", "Puts a hash of the content in an attribute.", |settings| {
        let algorithm: String = settings.get(&ALGORITHM)?;
        build(&algorithm, format!("content_{algorithm}"), settings.get(&FAIL_WHEN_EMPTY)?)
    })
};

const OLD_RESULT: Property =
    Property::new("Hash Attribute Name", Kind::Text, "The attribute that receives the hash.").default("hash.value");
const OLD_ALGORITHM: Property =
    Property::new("Hash Algorithm", Kind::Text, "Java's name for the hash function.").default("MD5");

pub static OLD_DECLARATION: Declaration = Declaration {
    properties: &[OLD_RESULT, OLD_ALGORITHM],
    relationships: &[SUCCESS, FAILURE],
    writes: &[("<Hash Attribute Name>", "The hash, in hexadecimal.")],
    example: Some(Example {
        properties: &[],
        given: &[(&[], "abc")],
        expect: &[("success", &[("hash.value", "900150983cd24fb0d6963f7d28e17f72")], None)],
    }),
    ..Declaration::processor(
        "HashContent",
        "Puts a hash of the content in an attribute, as NiFi 1.x does.",
        |settings| build(&settings.get::<String>(&OLD_ALGORITHM)?, settings.get(&OLD_RESULT)?, false),
    )
};

enum Hasher {
    Java(Box<dyn DynDigest + Send>),
    /// The state that a hash starts from, and the current one.
    Blake2(Box<[blake2b_simd::State; 2]>),
}

struct HashContent {
    hasher: Hasher,
    result: SmolStr,
    fail_when_empty: bool,
}

fn build(algorithm: &str, result: String, fail_when_empty: bool) -> Result<Box<dyn Processor>, ConfigError> {
    let hasher = match algorithm.strip_prefix("BLAKE2-").map(str::parse::<usize>) {
        Some(Ok(bits @ (160 | 256 | 384 | 512))) => {
            let state = blake2b_simd::Params::new().hash_length(bits / 8).to_state();
            Hasher::Blake2(Box::new([state.clone(), state]))
        }
        _ => Hasher::Java(digest::by_name(algorithm).map_err(|error| ConfigError::at(&ALGORITHM, error))?),
    };
    Ok(Box::new(HashContent { hasher, result: result.into(), fail_when_empty }))
}

impl Processor for HashContent {
    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        session.for_each(FAILURE, |session, flowfile| {
            if self.fail_when_empty && flowfile.size() == 0 {
                return Err(Fault::data("it is empty"));
            }
            let read = session.copy_to(flowfile, &mut self.hasher);
            flowfile.put(self.result.clone(), self.hasher.finish());
            read.map(|()| SUCCESS)
        })
    }
}

impl Hasher {
    /// Gives the hash, and starts afresh.
    fn finish(&mut self) -> String {
        match self {
            Self::Java(digest) => hex::encode(digest.finalize_reset()),
            Self::Blake2(states) => {
                let fresh = states[0].clone();
                hex::encode(std::mem::replace(&mut states[1], fresh).finalize())
            }
        }
    }
}

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Java(digest) => digest.update(bytes),
            Self::Blake2(states) => _ = states[1].update(bytes),
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
