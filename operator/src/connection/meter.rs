//! A connection's figures, with rates over the last few seconds.

use std::time::Instant;

use weir_crds::PortConnectionStatus;
use weir_streams::Stats;

use crate::runtime::status::{FIGURES_EVERY, time};

#[derive(Default)]
pub struct Meter {
    /// The reading that began this interval.
    start: Option<(Instant, Stats)>,
    sent: u64,
    received: u64,
}

impl Meter {
    pub fn record(&mut self, stats: &Stats, now: Instant, status: &mut PortConnectionStatus) {
        let (since, then) = *self.start.get_or_insert((now, *stats));
        if now - since >= FIGURES_EVERY {
            // Rounded up, so that a trickle does not read as a standstill.
            let rate = |count: u64| (count as f64 / (now - since).as_secs_f64()).ceil() as u64;
            let sent = stats.sent.saturating_sub(then.sent);
            let received = sent.saturating_add(then.flowfiles).saturating_sub(stats.flowfiles);
            *self = Self { start: Some((now, *stats)), sent: rate(sent), received: rate(received) };
        }
        (status.queued_count, status.queued_bytes) = (stats.flowfiles, stats.bytes);
        (status.sent_per_second, status.received_per_second) = (self.sent, self.received);
        status.oldest_time = stats.oldest.and_then(|oldest| oldest.try_into().ok()).map(time);
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn what_was_sent_and_no_longer_waits_was_received() {
        let (mut meter, mut status, start) = (Meter::default(), PortConnectionStatus::default(), Instant::now());
        let mut rates = |second, sent, flowfiles| {
            meter.record(
                &Stats { sent, flowfiles, ..Stats::default() },
                start + Duration::from_secs(second),
                &mut status,
            );
            (status.sent_per_second, status.received_per_second)
        };
        assert_eq!(rates(0, 0, 100), (0, 0));
        assert_eq!(rates(10, 1000, 500), (100, 60));
        assert_eq!(rates(11, 1000, 0), (100, 60));
        assert_eq!(rates(20, 1000, 0), (0, 50));
        assert_eq!(rates(30, 1000, 0), (0, 0));
    }
}
