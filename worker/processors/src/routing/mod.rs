//! Processors that decide where and when FlowFiles go.

pub mod duplicate_flowfile;
pub mod route_on_attribute;
