//! What a client knows of one slot, and the path along which it draws the item there.

use std::sync::Arc;

use gasworks::prediction::{ActorView, Path, Tick};
use gasworks::{Body, Ride, Vector};

use crate::protocol::shown::{Shape, Shown};
use crate::snapshot::{Change, ItemKey, Motion, Round};

/// What a client must share with its server to place bodies.
#[derive(Clone, Copy)]
pub(super) struct Placing {
    pub precision: f32,
    pub snapshot_interval: u32,
}

/// Its state and its motion each have the round that last set them, as older ones may still arrive.
#[derive(Default)]
pub(super) struct Track {
    /// `None` once the item has gone.
    pub state: Option<Arc<[u8]>>,
    state_round: Round,
    motion: Motion,
    motion_round: Round,
    /// The last tick at which its motion is known to have held.
    known_at: f64,
    /// The tick at which it is drawn there. That is later, if it has stood still for want of news.
    drawn_at: f64,
    is_stalled: bool,
    /// Whether the host has lost what it was shown, and needs it again even if it has not changed.
    pub is_lost_by_host: bool,
    pub in_sight: Option<InSight>,
}

/// An item as the host was last shown it.
pub(super) struct InSight {
    pub key: ItemKey,
    pub state: Arc<[u8]>,
    pub shape: Option<Shape>,
    /// Its body then.
    pub body: Option<Body>,
    pub view: Option<Arc<ActorView>>,
    pub has_departed: bool,
}

impl InSight {
    pub fn present_view(&self) -> Option<&Arc<ActorView>> {
        self.view.as_ref().filter(|_| !self.has_departed)
    }

    /// The shape in another state, unless the body has jumped there.
    fn shape_in(&self, state: &Arc<[u8]>) -> Option<Shape> {
        let shape = self.shape?;
        match Arc::ptr_eq(state, &self.state) || *state == self.state {
            true => Some(shape),
            false => Shown::decode_shape(state).filter(|it| shape.continues_as(it)),
        }
    }
}

impl Track {
    /// The last round that changed it.
    pub fn round(&self) -> Round {
        self.state_round.max(self.motion_round)
    }

    /// Whether it goes on without news, so that even a round which left things out says where it is.
    pub fn is_flying(&self) -> bool {
        matches!(self.motion, Motion::Flying(_))
    }

    /// Notes that it went on as it was until this tick.
    pub fn hold_until(&mut self, tick: f64) {
        self.known_at = self.known_at.max(tick);
        self.drawn_at = self.drawn_at.max(tick);
    }

    /// Applies as much of a change as has not been overtaken. Tells whether that had a state, or none.
    pub fn apply(&mut self, change: Change, round: Round, tick: f64) -> bool {
        let (state, motion) = match change {
            Change::Gone => (Some(None), Some(Motion::default())),
            Change::Changed { state, motion } => (state.map(Some), motion),
        };
        if round >= self.round() {
            (self.known_at, self.drawn_at, self.is_stalled) = (tick, tick, false);
        }
        if let Some(motion) = motion.filter(|_| round >= self.motion_round) {
            (self.motion, self.motion_round) = (motion, round);
        }
        let state = state.filter(|_| round >= self.state_round);
        let applied = state.map(|state| (self.state, self.state_round) = (state, round));
        applied.is_some()
    }

    /// Whether the host has yet to be shown its state.
    pub fn is_unshown(&self) -> bool {
        let shown = self.in_sight.as_ref().map(|it| &it.state);
        self.state.is_some() && (self.is_lost_by_host || shown != self.state.as_ref())
    }

    /// Its body as it was last known.
    pub fn body(&self, shape: Shape, placing: Placing) -> Body {
        body(shape, self.motion, self.known_at, placing.precision)
    }

    /// `next` is the next tick that anything is known of, with any change then. `drawn` is the
    /// tick that was drawn last.
    pub fn plan_path(
        &mut self,
        next: Option<(Tick, Option<&Change>)>,
        drawn: f64,
        placing: Placing,
    ) -> Option<Path> {
        // It has been drawn standing until now, and must not jump as it moves on.
        if std::mem::replace(&mut self.is_stalled, next.is_none()) {
            self.drawn_at = self.drawn_at.max(drawn);
        }
        let shown = self.in_sight.as_ref().filter(|it| !it.has_departed)?;
        // A body that teleports or goes stays where it is until then.
        let shape = self.state.as_ref().and_then(|it| shown.shape_in(it));
        let start = shape.map(|it| self.body(it, placing)).or(shown.body)?;
        let from = (self.drawn_at, start);
        let onward = || {
            let (tick, change) = next?;
            let (shape, motion) = match change {
                Some(Change::Gone) => return None,
                Some(Change::Changed { state, motion }) => (
                    state.as_ref().map_or(shape, |it| shown.shape_in(it)),
                    *motion,
                ),
                None => (shape, None),
            };
            let tick = f64::from(tick.0);
            let is_regular = tick - from.0 == f64::from(placing.snapshot_interval);
            let detour = match motion {
                Some(Motion::Posed(_, Some(bend))) if is_regular => {
                    bend.detour(placing.snapshot_interval, placing.precision)
                }
                _ => None,
            };
            let end = body(
                shape?,
                motion.unwrap_or(self.motion),
                tick,
                placing.precision,
            );
            Some(((tick, end), detour))
        };
        let (to, detour) = onward().unwrap_or((from, None));
        Some(Path { from, to, detour })
    }
}

fn body(shape: Shape, motion: Motion, tick: f64, precision: f32) -> Body {
    let mut body = Body::new(Vector::ZERO, shape.radius);
    (body.position, body.facing) = match motion {
        Motion::Posed(pose, _) => (pose.position(precision), pose.facing()),
        Motion::Flying(flight) => (
            flight.position(tick, precision),
            flight.facing().unwrap_or(body.facing),
        ),
    };
    (body.teleports, body.stance) = (shape.teleports, shape.stance);
    body.ride = shape.platform.map(|platform| Ride {
        platform,
        offset: Vector::ZERO,
    });
    body
}
