//! What a run did, and what it leaves queued.

use std::time::Duration;

use weir_flow::Size;
use weir_flow::status::Status;

use super::log::Format;
use crate::commands::{counted, say};
use crate::table::table;

pub fn print(format: Format, statuses: &[Status], elapsed: Duration) {
    for status in statuses {
        let (queued, seconds) = (counted(status.queued_count as usize, "FlowFile"), elapsed.as_secs_f64());
        let headline = format!("ran for {seconds:.1} s and leaves {queued} queued");
        if format == Format::Json {
            tracing::info!(group = status.group, "{headline}");
            continue;
        }
        let amount = |count: u64, bytes| if count == 0 { "0".to_owned() } else { format!("{count} ({})", Size(bytes)) };
        let components = status.components.iter().map(|it| {
            let (taken, given) = (amount(it.flowfiles_in, it.bytes_in), amount(it.flowfiles_out, it.bytes_out));
            [it.name.clone(), it.type_name.clone(), taken, given, format!("{:.2} s", it.busy_seconds)]
        });
        say(format_args!("\n{} {headline}\n", status.group));
        say(table(["COMPONENT", "TYPE", "IN", "OUT", "BUSY"], components));
        if status.queued_count > 0 {
            let queues = status.queues.iter().filter(|queue| queue.count > 0);
            let queues = queues.map(|queue| [queue.name.clone(), amount(queue.count, queue.bytes)]);
            say(format_args!("\n{}", table(["QUEUE", "FLOWFILES"], queues)));
        }
    }
}
