//! Random play on `everything.toml`.

use std::sync::LazyLock;

use gasworks::{
    ActorId, ArchetypeId, Cause, Content, ContentId, EffectHandle, Error, Event, Payload, Span,
    Spec, Vector, Wall, World, Zone,
};

pub static CONTENT: LazyLock<Content> =
    LazyLock::new(|| Content::from_toml(include_str!("everything.toml")).unwrap());

/// Far more of everything than `CONTENT` has, so most of its handles are out of range there.
static FOREIGN: LazyLock<Content> = LazyLock::new(|| {
    let one = |n| {
        format!(
            "tags.T{n} = ''\nattributes.A{n} = 1\neffects.E{n} = {{}}\nitems.I{n} = {{}}\nabilities.B{n} = {{ input = 'In{}' }}\n",
            n % 30
        )
    };
    Content::from_toml(&(0..60).map(one).collect::<String>()).unwrap()
});

/// A command and the wait before it, all drawn from one number.
#[derive(Clone, Copy, Debug)]
pub struct Move(pub u64);

impl Move {
    fn draw(self, which: u64, below: usize) -> usize {
        (Cause::new(self.0).then(which).to_bits() % below as u64) as usize
    }

    /// Whole twentieths of a second, so that commands often meet deadlines.
    pub fn wait(self) -> Span {
        Span::per_tick(20) * self.draw(0, 8) as i64
    }
}

#[derive(Clone)]
pub struct Game {
    pub world: World,
    /// Despawned actors and ended effects stay in these, as stale handles.
    pub actors: Vec<ActorId>,
    handles: Vec<EffectHandle>,
    pub events: Vec<Event>,
    /// Whether commands may carry foreign handles and numbers that are not finite.
    pub hostile: bool,
}

impl Game {
    pub fn new(seed: u64) -> Self {
        let mut game = Self {
            world: World::new(CONTENT.clone(), seed),
            actors: Vec::new(),
            handles: Vec::new(),
            events: Vec::new(),
            hostile: false,
        };
        game.world.space_mut().add_wall(Wall::new(
            Vector::new(7.0, -9.0, -9.0),
            Vector::new(8.0, 9.0, 9.0),
        ));
        let potion = Zone::new(
            &CONTENT,
            CONTENT.find("Potion").unwrap(),
            Vector::ZERO,
            game.world.now(),
        )
        .unwrap();
        game.world.add_zone(potion).unwrap();
        (0..3).for_each(|_| game.spawn());
        game
    }

    pub fn play(&mut self, moves: &[Move]) {
        moves
            .iter()
            .for_each(|&next| self.play_in_steps(next, next.wait()));
    }

    pub fn play_in_steps(&mut self, next: Move, step: Span) {
        let until = self.world.now() + next.wait();
        while self.world.now() < until {
            self.world.advance_to(until.min(self.world.now() + step));
        }
        let id = self.actors[next.draw(1, self.actors.len())];
        let gone = self.world.actor(id).is_none();
        let result = self.command(id, next);
        assert!(
            !gone || result.is_err(),
            "a command on a despawned actor succeeded"
        );
        self.events.extend(self.world.drain_events());
    }

    fn spawn(&mut self) {
        let id = self
            .world
            .spawn(CONTENT.find::<ArchetypeId>("Hero").unwrap())
            .unwrap();
        self.world.space_mut().place(
            id,
            Vector::new(2.0 * (self.actors.len() % 3) as f32, 0.0, 0.0),
            0.5,
        );
        self.actors.push(id);
    }

    fn pick<Id: ContentId>(&self, next: Move) -> Id {
        let all: Vec<Id> = if self.hostile && next.draw(2, 4) == 0 {
            FOREIGN.all().collect()
        } else {
            CONTENT.all().collect()
        };
        all[next.draw(3, all.len())]
    }

    fn number(&self, next: Move) -> f32 {
        let odd = [
            f32::NAN,
            f32::INFINITY,
            f32::MAX,
            f32::MIN,
            0.0,
            -1.0,
            1e-40,
        ];
        if self.hostile && next.draw(4, 2) == 0 {
            odd[next.draw(5, odd.len())]
        } else {
            next.draw(5, 60) as f32
        }
    }

    fn command(&mut self, id: ActorId, next: Move) -> Result<(), Error> {
        let (other, number) = (
            self.actors[next.draw(6, self.actors.len())],
            self.number(next),
        );
        let (effect, ability, input, tag, attribute, item) = (
            self.pick(next),
            self.pick(next),
            self.pick(next),
            self.pick(next),
            self.pick(next),
            self.pick(next),
        );
        let spec = self
            .world
            .actor_mut(other)
            .spec(effect)
            .unwrap_or(Spec::new(effect));
        let handle = self
            .handles
            .get(next.draw(7, self.handles.len().max(1)))
            .copied();
        let mut actor = self.world.actor_mut(id);
        match next.draw(8, 40) {
            0..8 => actor
                .apply_spec(spec.with_level(number))
                .map(|handle| self.handles.push(handle)),
            8..10 => handle.map_or(Err(Error::EffectEnded), |handle| {
                actor.remove_stacks(handle, 1)
            }),
            10..19 => actor.press(input),
            19..23 => actor.release(input),
            23 | 24 => actor.aim(Vector::new(number - 30.0, 0.0, 1.0)),
            25 => actor.activate_with(
                ability,
                Payload::default()
                    .with_instigator(other)
                    .with_target(other)
                    .with_magnitude(number),
            ),
            26 => actor.cancel(ability).map(drop),
            27 => actor.set_base(attribute, number),
            28 => actor.add_tag(tag),
            29 | 30 => actor.remove_tag(tag),
            31 => actor.send_event(tag, Payload::default().with_instigator(other)),
            32 => actor.take_item(item),
            33 => actor.give_item(item),
            34 => actor.adjust_cooldown(ability, Span::from_secs(f64::from(-number) / 30.0)),
            35 => actor
                .grant_with(
                    gasworks::Grant::new(ability)
                        .with_level(number)
                        .with_input(input),
                )
                .map(drop),
            36 => actor.set_level(number as u16 % 12),
            37 | 38 => actor.respawn(),
            _ => self.world.despawn(id).inspect(|()| self.spawn()),
        }
    }
}
