//! Map caches, and the processors that share data through them. A cache is a bucket on NATS, or a file under plain
//! `weir run`.
//!
//! A cache and a repository cannot commit together. So an entry is stamped with the FlowFiles that changed it, and a
//! FlowFile that comes again after a crash gets the answer that it got before.

mod cache;
mod detect_duplicate;
mod disk;
mod eviction;
mod fetch;
mod notify;
mod put;
mod services;
mod signal;
mod store;
mod visit;
mod wait;

use weir_flow::Declaration;

pub use crate::services::{Caches, Storage};

pub fn all() -> &'static [&'static Declaration] {
    static ALL: &[&Declaration] = &[
        &detect_duplicate::DECLARATION,
        &fetch::DECLARATION,
        &notify::DECLARATION,
        &put::DECLARATION,
        &services::CLIENT,
        &services::SERVER,
        &wait::DECLARATION,
    ];
    ALL
}
