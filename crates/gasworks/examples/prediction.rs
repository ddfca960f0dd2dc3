//! Prediction with no engine and no socket: a server and a client, each a plain `World`.
//!
//! The mage casts twice. The first cast is predicted rightly. Before the second, the server stuns
//! the mage, who has yet to hear of it, so the client is corrected and gets its mana back.

use std::collections::VecDeque;
use std::error::Error;

use gasworks::prediction::{
    History, InputBuffer, InputFrame, InputPacket, Snapshot, SnapshotReader, SnapshotWriter, Tick,
    Verdict, wire,
};
use gasworks::{ActorId, Content, Controls, NewActor, Span, Time, World};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const CONTENT: &str = r#"
    tags."State.Stunned" = "Cannot cast"
    attributes.Mana = { base = 100, min = 0 }
    effects.Stun = { duration = 0.5, grants_tags = ["State.Stunned"] }

    [abilities.Fireball]
    input = "Cast"
    cost = { Mana = 30 }
    blocked_by = ["State.Stunned"]
    steps = ["commit"]
"#;

const TICK_RATE: u32 = 60;

/// Ticks each way. On a real link, `Pacing` finds how far ahead the client must run.
const DELAY: u32 = 6;

fn simulate(world: &mut World, actor: ActorId, tick: Tick, controls: Controls) -> Result<Vec<u8>> {
    world.actor_mut(actor).control(controls)?;
    world.advance_to(time_at(tick));
    world.drain_events().for_each(drop);
    let system = world.actor(actor).ok_or("the actor is gone")?;
    Ok(wire::encode(&system.for_owner(world.content())))
}

fn time_at(tick: Tick) -> Time {
    Time::ZERO + Span::per_tick(TICK_RATE) * i64::from(tick.0)
}

struct Server {
    world: World,
    mage: ActorId,
    inputs: InputBuffer,
    snapshots: SnapshotWriter,
}

impl Server {
    fn receive(&mut self, bytes: &[u8], last_tick: Tick) -> Result {
        let packet = InputPacket::decode(bytes)?;
        if let Some(sequence) = packet.acknowledged {
            self.snapshots.acknowledge(sequence);
        }
        self.inputs.receive(packet, last_tick);
        Ok(())
    }

    fn run(&mut self, tick: Tick) -> Result<Vec<u8>> {
        let controls = self.inputs.take(tick).frame.controls;
        let own = simulate(&mut self.world, self.mage, tick, controls)?;
        Ok(self.snapshots.write(Snapshot::new(tick, own)))
    }
}

struct Client {
    world: World,
    mage: ActorId,
    history: History,
    snapshots: SnapshotReader,
}

impl Client {
    fn receive(&mut self, bytes: &[u8], last_tick: Tick) -> Result {
        let Some((_, snapshot)) = self.snapshots.read(bytes)? else {
            return Ok(());
        };
        if self.history.confirm(snapshot.tick, &snapshot.own) != Verdict::Agreed {
            self.world.rewind(time_at(snapshot.tick));
            self.world.restore_actor(wire::decode(&snapshot.own)?)?;
            snapshot
                .tick
                .through(last_tick)
                .try_for_each(|tick| self.predict(tick))?;
        }
        Ok(())
    }

    fn predict(&mut self, tick: Tick) -> Result {
        let controls = self.history.input(tick).map(|frame| frame.controls);
        let state = simulate(
            &mut self.world,
            self.mage,
            tick,
            controls.unwrap_or_default(),
        )?;
        self.history.record_state(tick, state);
        Ok(())
    }

    fn run(&mut self, tick: Tick, controls: Controls) -> Result<Vec<u8>> {
        self.history.record_input(tick, InputFrame::new(controls));
        self.predict(tick)?;
        let mut packet = self.history.packet();
        packet.acknowledged = self.snapshots.newest();
        Ok(packet.encode())
    }
}

fn connect(content: &Content) -> Result<(Server, Client)> {
    let (mut world, mut predicted) = (
        World::new(content.clone(), 0),
        World::predicting(content.clone()),
    );
    let mage = world.spawn(NewActor::default())?;
    predicted.restore_actor(world.actor(mage).ok_or("the mage is gone")?.clone())?;
    let server = Server {
        world,
        mage,
        inputs: InputBuffer::new(TICK_RATE),
        snapshots: SnapshotWriter::default(),
    };
    let client = Client {
        world: predicted,
        mage,
        history: History::default(),
        snapshots: SnapshotReader::default(),
    };
    Ok((server, client))
}

fn main() -> Result {
    let content = Content::from_toml(CONTENT)?;
    let (mana, cast, stun) = (
        content.find("Mana")?,
        content.find("Cast")?,
        content.find("Stun")?,
    );
    let (mut server, mut client) = connect(&content)?;
    let (mut up, mut down) = (VecDeque::new(), VecDeque::<Vec<u8>>::new());
    let (mut controls, mut shown) = (Controls::IDLE, None);

    for tick in Tick(0).through(Tick(90)) {
        if let Some(snapshot) = down.pop_front_if(|_| tick.0 > DELAY) {
            client.receive(&snapshot, tick + DELAY - 1)?;
        }
        controls.set_held(cast, matches!(tick.0, 20 | 50));
        up.push_back(client.run(tick + DELAY, controls)?);

        if let Some(packet) = up.pop_front_if(|_| tick.0 > DELAY) {
            server.receive(&packet, tick - 1)?;
        }
        if tick.0 == 50 {
            server.world.actor_mut(server.mage).apply(stun)?;
        }
        down.push_back(server.run(tick)?);

        let values = client
            .world
            .value(client.mage, mana)
            .zip(server.world.value(server.mage, mana));
        if let Some((predicted, actual)) = values.filter(|_| values != shown) {
            println!("tick {tick:2}: the client has {predicted:3} mana, the server {actual:3}");
        }
        shown = values;
    }
    assert_eq!(shown, Some((70.0, 70.0)));
    Ok(())
}
