//! Processors that cut one FlowFile into many. Each is a [`crate::common::splitter::Split`].

pub mod segment_content;
pub mod split_content;
pub mod split_text;
