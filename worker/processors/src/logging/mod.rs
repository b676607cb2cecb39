//! Processors that only report on the FlowFiles that pass.

pub mod log_attribute;
pub mod log_message;
pub mod update_counter;

use weir_flow::{Kind, Level};

const LEVELS: Kind =
    Kind::Choice(&[("trace", "trace"), ("debug", "debug"), ("info", "info"), ("warn", "warn"), ("error", "error")]);

fn level(name: &str) -> Result<Level, &'static str> {
    match name.to_ascii_lowercase().as_str() {
        "trace" | "debug" => Ok(Level::Debug),
        "info" => Ok(Level::Info),
        "warn" => Ok(Level::Warn),
        "error" => Ok(Level::Error),
        _ => Err("the levels are trace, debug, info, warn and error"),
    }
}
