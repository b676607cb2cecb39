//! Processors that make or change content without regard to its format.

pub mod encode_content;
pub mod generate_flowfile;
pub mod modify_bytes;
