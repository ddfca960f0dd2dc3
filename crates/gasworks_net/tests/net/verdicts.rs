//! What a player sees hit is what the server finds hit.

use gasworks::prediction::{Influence, InputBuffer, InputFrame, InputPacket, Tick};
use gasworks::{
    ActorId, Content, Event, EventKind, Mover, NewActor, SeenInstant, Space, Tag, Vector, World,
};
use gasworks_net::transport::Faults;

use crate::{Game, Player, lag};

const ATTACKS: [&str; 4] = ["Shoot", "Swing", "Dash", "Launch"];

/// Long enough for an attack to end on the client, and for the next to start from rest.
const TICKS_PER_ATTACK: u32 = 24;

/// A player, and a target that strafes and does not fight back.
struct Range {
    game: Game,
    player: Player,
    target: ActorId,
    random: fastrand::Rng,
    /// Whether each attack hit.
    on_screen: Vec<bool>,
    on_server: Vec<bool>,
    retractions: usize,
    /// In ticks, between the player and the others on its screen.
    longest_lag: f64,
}

impl Range {
    fn new(faults: Faults, frame_rate: u32) -> Self {
        let content = Content::from_toml(include_str!("verdicts.toml")).unwrap();
        let mut world = World::new(content.clone(), 1);
        let [actor, target] = [0.0, 4.0].map(|x| {
            let actor = world.spawn(NewActor::default()).unwrap();
            world
                .space_mut()
                .place(actor, Vector::new(x, 0.0, 0.0), 0.5);
            let mover = Mover::new(content.find("Speed").unwrap());
            world.set_mover(actor, Some(mover)).unwrap();
            actor
        });
        let mut game = Game::of(frame_rate.into(), world);
        let client = game.harness.join(Some(actor), faults);
        game.harness.set_frame_rate(client, frame_rate);
        game.wait(6000);
        Self {
            game,
            player: Player { client, actor },
            target,
            random: fastrand::Rng::with_seed(7),
            on_screen: Vec::new(),
            on_server: Vec::new(),
            retractions: 0,
            longest_lag: 0.0,
        }
    }

    /// Aims near where the target is drawn, so that many attacks only just hit or only just miss.
    fn attack(&mut self, input: &str) {
        let own = self.game.predicted_position(self.player);
        let client = self.game.harness.client(self.player.client);
        let drawn = client.seen_actor(self.target).unwrap().1.unwrap().position;
        let [x, z] = [(); 2].map(|()| self.random.f32() * 2.0 - 1.0);
        let controls = client.controls_mut();
        controls.set_aim(drawn - own + Vector::new(x, 0.0, z));
        controls.set_clicked(Some(self.target));
        self.game.tap(self.player, input);
    }

    /// The target circles the player, and turns about at random.
    fn strafe(&mut self) {
        let (world, target) = (self.game.world(), self.target);
        let [own, other] =
            [target, self.player.actor].map(|it| world.space().position(it).unwrap());
        let outward = (own - other).direction().unwrap_or(Vector::UP);
        let side = if self.random.bool() { 1.0 } else { -1.0 };
        let mut controls = *world.actor(target).unwrap().controls();
        let sideways = Vector::new(outward.z, 0.0, -outward.x) * side;
        controls.set_movement(sideways + outward * (4.0 - own.distance(other)).clamp(-1.0, 1.0));
        world.actor_mut(target).control(controls).unwrap();
    }

    fn run(&mut self, ticks: u32) {
        let hit: Tag = self.game.id("GameplayCue.Hit");
        let verdict = |event: &Event| match &event.kind {
            EventKind::Cue(cue) => Some(cue.tag == hit),
            _ => None,
        };
        let mut shown = Vec::new();
        for _ in 0..ticks {
            if self.random.u8(..12) == 0 {
                self.strafe();
            }
            self.game.harness.step();
            self.on_server.extend(
                self.game
                    .harness
                    .drain_events()
                    .filter_map(|it| verdict(&it)),
            );
            shown.extend(self.game.harness.client(self.player.client).drain_events());
            let net = self.game.harness.client(self.player.client).net();
            self.longest_lag = self
                .longest_lag
                .max(f64::from(net.tick().0) - net.viewed().unwrap());
        }
        let is_retraction = |it: &&Event| matches!(it.kind, EventKind::CueRetracted(_));
        self.retractions += shown.iter().filter(is_retraction).count();
        // The server tells of an earlier attack with the time of a snapshot, which is in the past.
        self.on_screen.extend(
            shown
                .iter()
                .filter(|it| verdict(it).is_some())
                .max_by_key(|it| it.at)
                .and_then(verdict),
        );
    }

    fn play(&mut self, attacks: usize) {
        for input in ATTACKS.iter().cycle().take(attacks) {
            self.attack(input);
            self.run(TICKS_PER_ATTACK);
        }
        self.run(180);
        self.on_screen.truncate(attacks);
        assert_eq!([self.on_screen.len(), self.on_server.len()], [attacks; 2]);
    }

    /// Of all attacks, and of those that hit on screen.
    fn disagreements(&self) -> [usize; 2] {
        let wrong = || {
            self.on_screen
                .iter()
                .zip(&self.on_server)
                .filter(|(a, b)| a != b)
        };
        [wrong().count(), wrong().filter(|(hit, _)| **hit).count()]
    }
}

fn verdicts_agree(round_trip: u64, frame_rate: u32) {
    const COUNT: usize = 300;
    let mut range = Range::new(lag(round_trip).loss(0.05), frame_rate);
    range.play(COUNT);
    let hits = range.on_screen.iter().filter(|&&hit| hit).count();
    let ([wrong, wrong_hits], lag) = (range.disagreements(), range.longest_lag);
    let corrections = &range
        .game
        .harness
        .client(range.player.client)
        .audit()
        .corrections;
    println!(
        "{round_trip} ms, {frame_rate} fps: {wrong} of {COUNT} wrong, {wrong_hits} of {hits} hits; {corrections}; {lag:.0} ticks of lag at most"
    );
    assert!((COUNT / 4..COUNT * 3 / 4).contains(&hits), "{hits} hits");
    assert!(wrong * 100 <= COUNT && wrong_hits * 100 <= hits);
    assert_eq!(
        corrections.total(),
        corrections.caused_by(Influence::LateInput)
    );
    assert!(corrections.total() * 100 <= COUNT as u64);
    assert_eq!(range.retractions, wrong);
    assert_eq!(range.game.finish(), [""; 0]);
}

#[test]
fn verdicts_agree_at_150_ms_with_loss() {
    [30, 60, 144]
        .into_iter()
        .for_each(|it| verdicts_agree(150, it));
}

#[test]
fn verdicts_agree_at_250_ms_with_loss() {
    [30, 60, 144]
        .into_iter()
        .for_each(|it| verdicts_agree(250, it));
}

#[test]
fn past_the_cap_the_server_decides_and_each_wrong_cue_is_retracted() {
    let mut range = Range::new(lag(900), 60);
    for _ in 0..20 {
        range.attack("Shoot");
        range.run(1);
        range.run(1);
        let shown = range.on_screen.len();
        range.run(100);
        range.on_screen.truncate(shown);
    }
    let [wrong, _] = range.disagreements();
    assert!(wrong >= 5, "{wrong}");
    assert_eq!(range.retractions, wrong);
    assert_eq!(range.game.finish(), [""; 0]);
}

#[test]
fn no_claim_reaches_past_the_cap_or_across_a_long_gap() {
    let (mut random, now) = (fastrand::Rng::with_seed(1), Tick(1000));
    for _ in 0..2000 {
        let mut tick = || match random.u8(..8) {
            0 => Tick(random.u32(..)),
            _ => Tick(random.u32(900..1100)),
        };
        let (from, to) = (tick(), tick());
        let mut frame = InputFrame::default();
        frame.seen = Some(SeenInstant {
            from,
            to,
            part: random.u8(..),
        });
        let mut inputs = InputBuffer::new(60);
        inputs.limit_rewind(30, 12);
        let packet = InputPacket::new(now + 1, vec![frame]).encode();
        inputs.receive(InputPacket::decode(&packet).unwrap(), now);

        let seen = inputs.take(now + 1).frame.seen.unwrap();
        assert!((970.0..=1000.0).contains(&seen.as_ticks()), "{seen:?}");
        assert!(seen.from <= seen.to && seen.to <= now && seen.to.since(seen.from) <= 12);
    }
}
