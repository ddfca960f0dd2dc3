//! Telling from delays that a link is queueing. Times are in seconds.

use super::Verdict;

/// The usual delay is the shortest of the last one or two such periods.
const BASE_PERIOD: f64 = 5.0;

/// A queue is tolerated up to this, and so many times the jitter.
const TOLERATED_QUEUE: f64 = 0.035;
const TOLERATED_JITTERS: f64 = 2.5;

/// The jitter before any has been measured, and how many delays that guess counts for.
const GUESSED_JITTER: (f64, f64) = (0.06, 4.0);

/// The jitter is a mean over about so many delays.
const JITTER_MEMORY: f64 = 48.0;

/// The rate is cut so as to drain a queue in about this long.
const DRAIN_TIME: f64 = 0.8;

/// A queue that has not moved by this much, in a round trip and this much time, is not ours.
const QUEUE_MOVEMENT: f64 = 0.02;
const QUEUE_PATIENCE: f64 = 0.5;

#[derive(Debug)]
pub(super) struct Delay {
    /// The shortest delays of this period and of the last.
    shortest: [f64; 2],
    period_start: f64,
    jitter: Jitter,
    queue: Option<Queue>,
}

/// A standing queue: its peak, the least that it has been since, and when either last changed.
#[derive(Debug)]
struct Queue {
    peak: f64,
    least: f64,
    moved_at: f64,
    /// When it was first seen.
    seen_at: f64,
}

impl Default for Delay {
    fn default() -> Self {
        Self {
            shortest: [f64::INFINITY; 2],
            period_start: 0.0,
            jitter: Jitter::default(),
            queue: None,
        }
    }
}

impl Delay {
    pub fn measure(&mut self, now: f64, delay: f64) {
        // A lasting queue must not come to look usual.
        if now - self.period_start > BASE_PERIOD && self.queue.is_none() {
            (self.shortest, self.period_start) = ([delay, self.shortest[0]], now);
        }
        self.shortest[0] = self.shortest[0].min(delay);
        self.jitter.measure(delay);
    }

    fn queue_length(&self, delay: f64) -> f64 {
        delay - self.shortest[0].min(self.shortest[1])
    }

    fn tolerated(&self) -> f64 {
        TOLERATED_QUEUE + TOLERATED_JITTERS * self.jitter.mean
    }

    /// Whether a delay may be the start of a queue.
    pub fn is_raised(&self, delay: f64) -> bool {
        self.queue_length(delay) > 0.45 * self.tolerated()
    }

    pub fn judge(&mut self, now: f64, delay: f64, round_trip: f64) -> Verdict {
        let (length, tolerated) = (self.queue_length(delay), self.tolerated());
        if length <= tolerated {
            // One that has gone before a cut could have helped was only jitter.
            let gone = self.queue.take();
            if gone.is_some_and(|it| now - it.seen_at < round_trip) {
                return Verdict::NotOurs;
            }
            return match length <= 0.7 * tolerated {
                true => Verdict::Clear,
                false => Verdict::Unsure,
            };
        }
        let queue = self.queue.get_or_insert(Queue {
            peak: length,
            least: length,
            moved_at: now,
            seen_at: now,
        });
        if length > queue.peak + QUEUE_MOVEMENT {
            (queue.peak, queue.least, queue.moved_at) = (length, length, now);
        }
        if length < queue.least - QUEUE_MOVEMENT {
            (queue.least, queue.moved_at) = (length, now);
        }
        if now - queue.moved_at > round_trip + QUEUE_PATIENCE {
            (self.shortest, self.queue) = ([delay; 2], None);
            return Verdict::NotOurs;
        }
        Verdict::Congested((1.0 - length / DRAIN_TIME).clamp(0.5, 0.9))
    }
}

/// How much delays vary, apart from a queue that grows or drains.
#[derive(Debug)]
struct Jitter {
    /// The mean difference between one delay and the next, as it would be with no queue.
    mean: f64,
    /// How many delays the mean stands for.
    weight: f64,
    last_two: Option<[f64; 2]>,
}

impl Default for Jitter {
    fn default() -> Self {
        Self {
            mean: GUESSED_JITTER.0,
            weight: GUESSED_JITTER.1,
            last_two: None,
        }
    }
}

impl Jitter {
    fn measure(&mut self, delay: f64) {
        let [first, middle] = self.last_two.unwrap_or([delay; 2]);
        self.last_two = Some([middle, delay]);
        // A queue moves delays one way, so only a zigzag counts. It averages half a difference.
        let zigzag = (middle - middle.clamp(first.min(delay), first.max(delay))).abs();
        self.weight = (self.weight + 1.0).min(JITTER_MEMORY);
        self.mean += (2.0 * zigzag - self.mean) / self.weight;
    }
}
