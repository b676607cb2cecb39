//! Processors that read and write attributes.

pub mod update_attribute;
