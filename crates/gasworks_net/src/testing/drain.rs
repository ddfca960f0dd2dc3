//! Waiting for mended links to deliver all that they hold.

use std::time::Duration;

use crate::connection::LinkQuality;

/// Long enough for what is in flight to land, and for what was lost to be sent again.
const SETTLING_TIME: Duration = Duration::from_secs(2);

/// A link whose budget has been cut to the least, 1,500 bytes a second, may need this long for
/// what has waited.
const LONGEST_DRAIN: Duration = Duration::from_secs(30);

/// A backlog comes and goes as lost messages are sent again, so one look would not do.
const LOOK_INTERVAL: Duration = Duration::from_millis(100);

/// A link that has been quiet for this long has yet to come back from an outage.
const CUT_OFF_AFTER: Duration = Duration::from_millis(500);

/// Whether a link has yet to deliver something: it has a backlog, or is still cut off.
pub fn is_behind(link: &LinkQuality) -> bool {
    link.backlog > 0 || link.silence > CUT_OFF_AFTER
}

/// Runs a harness until no link of its server [is behind](is_behind), and the last of that has landed.
pub fn drain_links<H>(
    harness: &mut H,
    run_for: impl Fn(&mut H, Duration),
    has_backlog: impl Fn(&H) -> bool,
) {
    let (mut elapsed, mut end) = (Duration::ZERO, SETTLING_TIME);
    while elapsed < end.min(LONGEST_DRAIN) {
        run_for(harness, LOOK_INTERVAL);
        elapsed += LOOK_INTERVAL;
        if has_backlog(harness) {
            end = end.max(elapsed + SETTLING_TIME / 2);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backlog_that_comes_back_is_waited_for() {
        let has_backlog = |now: &Duration| (1200..2450).contains(&now.as_millis());
        let mut now = Duration::ZERO;
        drain_links(&mut now, |now, time| *now += time, has_backlog);
        assert_eq!(now.as_millis(), 3400);
    }

    #[test]
    fn a_backlog_on_a_slow_link_is_waited_for_up_to_a_limit() {
        for (cleared_at, expected) in [(12_050, 13_000), (u128::MAX, 30_000)] {
            let has_backlog = |now: &Duration| now.as_millis() < cleared_at;
            let mut now = Duration::ZERO;
            drain_links(&mut now, |now, time| *now += time, has_backlog);
            assert_eq!(now.as_millis(), expected);
        }
    }
}
