//! Seeded chaos: bad links, and players who press everything.

use std::ops::Range;
use std::time::Duration;

use fastrand::Rng;
use gasworks::{AbilitySystem, ActorId, ActorRequest, Content, Controls, InputId, Space, Vector};

use crate::WorldClient;
use crate::transport::Faults;

const WORST_ROUND_TRIP: Duration = Duration::from_millis(500);
const WORST_JITTER: Duration = Duration::from_millis(250);
const WORST_OUTAGE: Duration = Duration::from_secs(3);
const WORST_LOSS: f64 = 0.25;
const WORST_DUPLICATION: f64 = 0.25;
const WORST_DRIFT: f64 = 0.005;
const KBIT_PER_SECOND: Range<u32> = 48..256;
const WORST_QUEUE: Duration = Duration::from_secs(1);
const MTU: Range<usize> = 1280..1500;

/// A link with up to 500 ms of round trip, 250 ms of jitter, 25% loss, 25% duplication and one outage
/// of 3 s, to a machine whose clock is up to 0.5% off. Its MTU is from 1,280 bytes up. One in three
/// carries only 48 to 256 kbit/s, with up to a second of queue, and one in three changes its address.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RandomLink {
    /// What it does to datagrams.
    pub faults: Faults,
    /// How fast the client's clock runs, with the server's as 1.
    pub clock_speed: f64,
}

impl RandomLink {
    /// The link for a seed. Its outage and its change of address come within `length`.
    pub fn new(seed: u64, length: Duration) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut faults = Faults::default()
            .round_trip(WORST_ROUND_TRIP.mul_f64(random.f64()))
            .jitter(WORST_JITTER.mul_f64(random.f64()))
            .loss(WORST_LOSS * random.f64())
            .duplication(WORST_DUPLICATION * random.f64())
            .outage(
                length.mul_f64(random.f64()),
                WORST_OUTAGE.mul_f64(random.f64()),
            )
            .mtu(random.usize(MTU));
        if random.u8(..3) == 0 {
            let queue = WORST_QUEUE.mul_f64(random.f64());
            faults = faults.bandwidth(random.u32(KBIT_PER_SECOND), queue);
        }
        if random.u8(..3) == 0 {
            faults = faults.address_change(length.mul_f64(random.f64()));
        }
        Self {
            faults,
            clock_speed: 1.0 + WORST_DRIFT * (random.f64() * 2.0 - 1.0),
        }
    }
}

/// A player who taps and holds every button, walks about, and aims at others or at nothing.
#[derive(Clone, Debug)]
pub struct RandomPlayer {
    random: Rng,
    inputs: Vec<InputId>,
}

impl RandomPlayer {
    /// One tick in so many changes a button, the movement or the aim.
    const TICKS_PER_PRESS: u32 = 12;
    const TICKS_PER_RELEASE: u32 = 15;
    const TICKS_PER_TURN: u32 = 30;
    const TICKS_PER_REQUEST: u32 = 10;

    /// How far off it aims when it has no target.
    const REACH: f32 = 10.0;

    /// A player of `content`.
    pub fn new(content: &Content, seed: u64) -> Self {
        Self {
            random: Rng::with_seed(seed),
            inputs: content.all().collect(),
        }
    }

    /// Changes the controls for one tick. `targets` are the offsets of the others that it sees.
    pub fn play(&mut self, controls: &mut Controls, targets: impl Iterator<Item = Vector>) {
        for index in 0..self.inputs.len() {
            if controls.is_held(self.inputs[index]) && self.once_in(Self::TICKS_PER_RELEASE) {
                controls.release(self.inputs[index]);
            }
        }
        if self.once_in(Self::TICKS_PER_PRESS)
            && let Some(&input) = self.random.choice(&self.inputs)
        {
            controls.release(input);
            controls.press(input);
            // Some taps are shorter than a tick.
            controls.set_held(input, !self.once_in(4));
        }
        if self.once_in(Self::TICKS_PER_TURN) {
            let is_standing = self.once_in(3);
            controls.set_movement(if is_standing {
                Vector::ZERO
            } else {
                self.direction()
            });
        }
        if self.once_in(Self::TICKS_PER_TURN) {
            let targets: Vec<_> = targets.collect();
            let target = self.random.choice(targets).filter(|_| !self.once_in(3));
            controls.set_aim(target.unwrap_or_else(|| self.direction() * Self::REACH));
        }
    }

    /// Now and then, clicks on one of these actors or on nobody.
    pub fn click(&mut self, controls: &mut Controls, actors: impl Iterator<Item = ActorId>) {
        if self.once_in(Self::TICKS_PER_TURN) {
            let choices: Vec<_> = actors.map(Some).chain([None]).collect();
            controls.set_clicked(self.random.choice(choices).flatten());
        }
    }

    /// Now and then, asks for something from the menus of `actor`, if it has any. Each of `others` may be a shop.
    pub fn use_menus(
        &mut self,
        controls: &mut Controls,
        content: &Content,
        actor: &AbilitySystem,
        others: impl Iterator<Item = ActorId>,
    ) {
        let has_menus = actor.bag_capacity(content) > 0
            || !actor.skills(content).is_empty()
            || !actor.hotbar(content).is_empty();
        if has_menus
            && self.once_in(Self::TICKS_PER_REQUEST)
            && let Some(request) = self.request(content, actor, others.collect())
        {
            controls.request(request);
        }
    }

    /// Counts and places are sometimes out of range.
    fn request(
        &mut self,
        content: &Content,
        actor: &AbilitySystem,
        others: Vec<ActorId>,
    ) -> Option<ActorRequest> {
        let random = &mut self.random;
        let owned = random.choice(actor.inventory().all().collect::<Vec<_>>());
        let count = owned.map_or(1, |it| {
            if random.bool() {
                it.count
            } else {
                random.u32(..=it.count + 1)
            }
        });
        let (instance, shop) = (owned.map(|it| it.id), random.choice(others));
        Some(match random.u8(..13) {
            0 | 1 => ActorRequest::Equip {
                instance: instance?,
                position: random.bool().then(|| random.u16(..3)),
            },
            2 => ActorRequest::Unequip(instance?),
            3 => ActorRequest::Use(instance?),
            4 => ActorRequest::Move {
                instance: instance?,
                place: random.u16(..=actor.bag_capacity(content)),
            },
            5 => ActorRequest::Split {
                instance: instance?,
                count,
            },
            6 | 7 => ActorRequest::Drop {
                instance: instance?,
                count,
            },
            8 => ActorRequest::Buy {
                shop: shop?,
                item: random.choice(content.all().collect::<Vec<_>>())?,
                count: random.u32(..3),
            },
            9 => ActorRequest::Sell {
                shop: shop?,
                instance: instance?,
                count,
            },
            10 => ActorRequest::Learn(*random.choice(actor.skills(content))?),
            11 => ActorRequest::Refund(*random.choice(actor.skills(content))?),
            _ => ActorRequest::Bind {
                ability: random.choice(actor.abilities())?.ability(),
                input: random
                    .choice(actor.hotbar(content))
                    .copied()
                    .filter(|_| random.u8(..4) > 0),
            },
        })
    }

    /// [Plays](Self::play) one tick on a client, with all that it sees as targets.
    pub fn play_client(&mut self, client: &mut WorldClient) {
        let mut controls = *client.controls_mut();
        let own = client
            .actor()
            .and_then(|it| client.world().space().position(it.id()));
        let offsets = client
            .seen()
            .filter_map(|(_, seen)| Some(seen.body?.position - own?));
        self.play(&mut controls, offsets);
        let others = || {
            client
                .seen()
                .filter_map(|(_, seen)| Some(seen.thing.actor()?.id()))
        };
        let own = client.actor();
        self.click(&mut controls, others().chain(own.map(|it| it.id())));
        if let Some(own) = own {
            self.use_menus(&mut controls, client.world().content(), own, others());
        }
        *client.controls_mut() = controls;
    }

    fn once_in(&mut self, times: u32) -> bool {
        self.random.u32(..times) == 0
    }

    /// On the level, and up to about 1 long.
    fn direction(&mut self) -> Vector {
        let [x, z] = [(); 2].map(|()| self.random.f32() * 2.0 - 1.0);
        Vector::new(x, 0.0, z)
    }
}
