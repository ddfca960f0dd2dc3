//! Finding how fast a link can be sent to.
//!
//! Most links queue what they cannot carry, which shows as a delay that stays above its usual
//! length. The rate then drops below what is being delivered, until the queue has drained. Some
//! links drop the excess instead, which shows as heavy loss.
//!
//! Delay and loss can also be the link's own, as after a change of route or on a poor radio. If
//! sending less does not lessen them, they are taken to be the link's new normal.

mod delay;
mod loss;

use std::collections::VecDeque;
use std::time::Duration;

use delay::Delay;
use loss::Loss;

/// In bytes a second: 128, 12 and 8,000 kbit/s.
const INITIAL_RATE: f64 = 16_000.0;
const MIN_RATE: f64 = 1_500.0;
const MAX_RATE: f64 = 1_000_000.0;

/// The bytes for the first round trip, if that comes to less than the initial rate.
const INITIAL_WINDOW: f64 = 2_400.0;

/// Times are in seconds from here on.
const REVIEW_INTERVAL: f64 = 0.1;

/// A queue counts if every delay of this long shows it.
const QUEUE_WINDOW: f64 = 0.2;

/// The rate of delivery is measured over at least this long.
const DELIVERY_WINDOW: f64 = 0.4;

/// The rate grows to at most so many times what has been seen to arrive.
const MAX_LEAD: f64 = 2.0;

/// Jitter alone seldom delivers so many times the rate.
const BURST_LEAD: f64 = 2.0;

const LOW_LOSS: f64 = 0.1;

/// The rate at which one end may send.
#[derive(Debug)]
pub(super) struct SendRate {
    rate: f64,
    /// What the link carried when it was last full. The rate creeps as it nears this.
    capacity: Option<f64>,
    /// The same when the link was last clear, to go back to if trouble turns out not to be ours.
    trusted_capacity: Option<f64>,
    /// Whether the link has been found full by growing up to it. One that has narrowed under a
    /// rate that it used to carry may soon widen again.
    is_capacity_proven: bool,
    /// Whether the rate has grown since the link was last full.
    has_grown: bool,
    /// Whether there has been more to send since the last review. Otherwise nothing shows that the
    /// link could carry more.
    was_limited: bool,
    now: f64,
    next_review: f64,
    has_news: bool,
    round_trip: f64,
    samples: VecDeque<Sample>,
    delay: Delay,
    loss: Loss,
}

/// An acknowledgement.
#[derive(Clone, Copy, Debug)]
struct Sample {
    at: f64,
    /// The round trip, less the changes on the way back.
    delay: f64,
    /// All the bytes up to it.
    delivered: u64,
}

impl Default for SendRate {
    fn default() -> Self {
        Self {
            rate: INITIAL_RATE,
            capacity: None,
            trusted_capacity: None,
            is_capacity_proven: false,
            has_grown: false,
            was_limited: false,
            now: 0.0,
            next_review: 0.0,
            has_news: false,
            round_trip: 0.0,
            samples: VecDeque::new(),
            delay: Delay::default(),
            loss: Loss::default(),
        }
    }
}

impl SendRate {
    pub fn bytes_per_second(&self) -> f64 {
        self.rate
    }

    /// The part of recent packets that was lost.
    pub fn recent_loss(&self) -> f64 {
        self.loss.recent
    }

    /// A handshake's datagrams are large, so a slow one may mean a narrow link, which it has filled.
    pub fn note_handshake(&mut self, round_trip: Duration) {
        self.rate = (INITIAL_WINDOW / round_trip.as_secs_f64()).clamp(MIN_RATE, INITIAL_RATE);
    }

    /// Notes that something had to wait for the budget.
    pub fn note_limited(&mut self) {
        self.was_limited = true;
    }

    pub fn note_packets(&mut self, delivered: u64, lost: u64) {
        self.loss.count(self.now, delivered, lost);
    }

    /// Forgets the delays so far, as later ones are measured from another zero.
    pub fn forget_delay(&mut self) {
        self.delay = Delay::default();
        self.samples.clear();
    }

    /// `return_delay` is the part of the round trip that the way back has added, in seconds.
    pub fn note_delivery(&mut self, bytes: u64, round_trip: Duration, return_delay: f64) {
        self.round_trip = round_trip.as_secs_f64();
        let (delay, last) = (self.round_trip - return_delay, self.samples.back().copied());
        self.delay.measure(self.now, delay);
        // Those of one frame count as one, since all waited for the frame.
        let same_frame = self.samples.pop_back_if(|it| it.at == self.now);
        self.samples.push_back(Sample {
            at: self.now,
            delay: same_frame.map_or(delay, |it| it.delay.min(delay)),
            delivered: last.map_or(0, |it| it.delivered) + bytes,
        });
        while self.samples.len() > 3 && self.samples[1].at < self.now - DELIVERY_WINDOW {
            self.samples.pop_front();
        }
        self.has_news = true;
    }

    pub fn elapse(&mut self, elapsed: Duration) {
        if self.now >= self.next_review && self.has_news && self.samples.len() >= 3 {
            self.review();
            self.rate = self.rate.clamp(MIN_RATE, MAX_RATE);
            self.next_review = self.now + REVIEW_INTERVAL;
            (self.has_news, self.was_limited) = (false, false);
        }
        self.now += elapsed.as_secs_f64();
    }

    fn review(&mut self) {
        self.note_burst();
        let by_delay = self
            .delay
            .judge(self.now, self.standing_delay(), self.round_trip);
        match (by_delay, self.loss.judge(self.now, self.round_trip)) {
            (Verdict::Congested(keep), _) | (_, Verdict::Congested(keep)) => {
                let delivered = self.delivery_rate();
                // What was delivered across an outage says nothing of what the link carries.
                self.capacity = match self.has_gap() {
                    true => self.trusted_capacity,
                    false => Some(delivered),
                };
                let is_sudden = self.rate > MAX_LEAD * delivered;
                let has_grown = std::mem::take(&mut self.has_grown);
                self.is_capacity_proven = !is_sudden && (has_grown || self.is_capacity_proven);
                self.rate = self.rate.min(delivered * keep);
            }
            (Verdict::NotOurs, _) | (_, Verdict::NotOurs) => self.capacity = self.trusted_capacity,
            _ if self.is_filling_the_link() => self.rate *= 0.98,
            (Verdict::Clear, Verdict::Clear) => {
                if self.was_limited {
                    self.grow();
                }
                if !self.loss.is_on_trial() {
                    self.trusted_capacity = self.capacity;
                }
            }
            _ => {}
        }
    }

    /// What arrives much faster than it is sent has been queued, and shows what the link carries now.
    fn note_burst(&mut self) {
        let delivered = self.delivery_rate();
        if delivered > BURST_LEAD * self.rate {
            self.capacity = self.capacity.map(|it| it.max(delivered));
        }
    }

    /// Near what the link is known to carry, a small queue is not worth the little that it gains.
    fn is_filling_the_link(&self) -> bool {
        let is_near = |capacity| (0.9 * capacity..1.2 * capacity).contains(&self.rate);
        self.capacity.is_some_and(is_near) && self.delay.is_raised(self.standing_delay())
    }

    fn grow(&mut self) {
        self.has_grown = true;
        self.capacity
            .take_if(|capacity| self.rate > 3.0 * *capacity);
        self.rate = match self.capacity {
            // It doubles in each round trip, which is how long it takes to hear of a queue.
            None => {
                let grown = self.rate * libm::exp2(REVIEW_INTERVAL / self.round_trip.max(0.15));
                grown.min(self.rate.max(MAX_LEAD * self.delivery_rate()))
            }
            // A trial must not measure loss of its own making.
            Some(capacity) if self.loss.is_on_trial() => self.rate.max(0.85 * capacity),
            Some(capacity) if self.rate > 1.2 * capacity => self.rate * 1.04,
            Some(capacity) if !self.is_capacity_proven => (self.rate * 1.03).max(0.85 * capacity),
            // It lingers just short of a full link, where the delay is still low. Under much loss, the
            // capacity may be a mistake that must be outgrown.
            Some(capacity)
                if (0.85 * capacity..capacity).contains(&self.rate)
                    && self.loss.recent < LOW_LOSS =>
            {
                self.rate * 1.003
            }
            Some(capacity) => (self.rate * 1.01).max(0.85 * capacity),
        };
    }

    /// The shortest of the latest delays, of which there are at least two.
    fn standing_delay(&self) -> f64 {
        let newest_first = self.samples.iter().rev().enumerate();
        newest_first
            .take_while(|(index, it)| *index < 2 || it.at >= self.now - QUEUE_WINDOW)
            .fold(f64::INFINITY, |least, (_, it)| least.min(it.delay))
    }

    fn has_gap(&self) -> bool {
        let mut pairs = self.samples.iter().zip(self.samples.iter().skip(1));
        pairs.any(|(earlier, later)| later.at - earlier.at > DELIVERY_WINDOW)
    }

    fn delivery_rate(&self) -> f64 {
        let (first, last) = (self.samples[0], self.samples[self.samples.len() - 1]);
        (last.delivered - first.delivered) as f64 / (last.at - first.at)
    }
}

/// What one sign says of a link.
#[derive(Clone, Copy, Debug)]
enum Verdict {
    /// It has room.
    Clear,
    /// It is too soon to say.
    Unsure,
    /// It is full. Send this part of what it delivers.
    Congested(f64),
    /// It seemed full, but sending less has not helped.
    NotOurs,
}
