//! What a game can tune.

use std::time::Duration;

use gasworks::Rewind;
use gasworks::prediction::Rates;

/// Rates and limits. Keep the rates and the precision the same on a server and its clients.
///
/// ```
/// let mut settings = gasworks_net::NetSettings::default();
/// settings.snapshot_rate = 30;
/// settings.relevancy_radius = Some(80.0);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NetSettings {
    /// Snapshots a second to each client, at least. 20 by default.
    pub snapshot_rate: u32,
    /// Input packets a second from each client, at least. Every tick has its own frame whatever
    /// this is. 30 by default.
    pub input_rate: u32,
    /// How far from its pawn or its viewpoint a client sees. By default, any distance.
    pub relevancy_radius: Option<f32>,
    /// Others' positions are rounded to multiples of this. 1/64 by default, which suits metres.
    pub position_precision: f32,
    /// How far back the server goes to judge a shot as its shooter saw it. 0.7 seconds by default,
    /// which covers a round trip of 250 ms with 5% loss at 30 frames a second.
    pub max_rewind: Duration,
    /// Who is let in once their version and content have been checked.
    pub admission: Admission,
    /// How long a peer may be silent, and how long a login may take. 10 seconds by default.
    pub timeout: Duration,
    /// The datagrams and messages that a client may send a second, and twice that in a burst.
    /// 1,000 by default.
    pub max_messages_per_second: u32,
    /// The bytes that a client may send a second, and twice that in a burst. 128 KiB by default.
    pub max_bytes_per_second: u32,
}

impl Default for NetSettings {
    fn default() -> Self {
        Self {
            snapshot_rate: 20,
            input_rate: 30,
            relevancy_radius: None,
            position_precision: 1.0 / 64.0,
            max_rewind: Duration::from_millis(700),
            admission: Admission::Everyone,
            timeout: Duration::from_secs(10),
            max_messages_per_second: 1000,
            max_bytes_per_second: 128 << 10,
        }
    }
}

impl NetSettings {
    /// [`max_rewind`](Self::max_rewind) in ticks, of which there can be 255.
    pub fn max_rewind_ticks(&self, tick_rate: u32) -> u8 {
        (self.max_rewind.as_secs_f64() * f64::from(tick_rate)).round() as u8
    }

    /// How many ticks apart two snapshots may be, for a shot to be judged on the line between them.
    /// That allows for three lost ones in a row.
    pub(crate) fn max_snapshot_gap(&self, tick_rate: u32) -> u8 {
        u8::try_from(4 * self.rates(tick_rate).snapshot_interval).unwrap_or(u8::MAX)
    }

    /// The past that a server must keep, to judge shots as its clients saw them.
    pub fn rewind(&self, tick_rate: u32) -> Rewind {
        let ticks = [
            self.max_rewind_ticks(tick_rate),
            self.max_snapshot_gap(tick_rate),
        ];
        Rewind {
            ticks: ticks.map(u16::from).iter().sum(),
            precision: self.position_precision,
            snapshot_interval: self.rates(tick_rate).snapshot_interval,
        }
    }

    /// The rates in whole ticks.
    pub fn rates(&self, tick_rate: u32) -> Rates {
        let interval = |rate: u32| (tick_rate / rate.max(1)).max(1);
        let mut rates = Rates::new(tick_rate);
        rates.input_interval = interval(self.input_rate);
        rates.snapshot_interval = interval(self.snapshot_rate);
        rates
    }
}

/// Who is let in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Admission {
    /// Everyone, at once.
    #[default]
    Everyone,
    /// Those whom the game admits, once it has heard of their login.
    Manual,
}
