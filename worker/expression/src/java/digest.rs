//! `MessageDigest`'s algorithms, by name.

pub use digest::DynDigest;

use super::Error;
use crate::error::quoted;

pub fn by_name(name: &str) -> Result<Box<dyn DynDigest + Send>, Error> {
    Ok(match name.to_ascii_uppercase().as_str() {
        "MD2" => Box::new(md2::Md2::default()),
        "MD5" => Box::new(md5::Md5::default()),
        "SHA" | "SHA1" | "SHA-1" => Box::new(sha1::Sha1::default()),
        "SHA224" | "SHA-224" => Box::new(sha2::Sha224::default()),
        "SHA256" | "SHA-256" => Box::new(sha2::Sha256::default()),
        "SHA384" | "SHA-384" => Box::new(sha2::Sha384::default()),
        "SHA512" | "SHA-512" => Box::new(sha2::Sha512::default()),
        "SHA512/224" | "SHA-512/224" => Box::new(sha2::Sha512_224::default()),
        "SHA512/256" | "SHA-512/256" => Box::new(sha2::Sha512_256::default()),
        "SHA3-224" => Box::new(sha3::Sha3_224::default()),
        "SHA3-256" => Box::new(sha3::Sha3_256::default()),
        "SHA3-384" => Box::new(sha3::Sha3_384::default()),
        "SHA3-512" => Box::new(sha3::Sha3_512::default()),
        _ => return Err(Error::new(format!("{} is not a hash algorithm, such as MD5 or SHA-256", quoted(name)))),
    })
}
