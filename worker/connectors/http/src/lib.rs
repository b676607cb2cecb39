//! The processors that speak HTTP.

mod listen;

use std::net::IpAddr;

use weir_flow::Declaration;

pub fn all() -> &'static [&'static Declaration] {
    ALL
}

static ALL: &[&Declaration] = &[&listen::DECLARATION];

/// An extension that keeps listeners to one address. Without it they use `WEIR_LISTEN_ADDRESS`, or else every address.
#[derive(Clone, Copy, Debug)]
pub struct ListenAddress(pub IpAddr);
