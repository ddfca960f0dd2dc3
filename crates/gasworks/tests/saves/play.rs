//! Random play that goes by names, so that it is the same whatever ids the content gives them.

use std::sync::LazyLock;

use gasworks::native::{Progress, Step, StepContext};
use gasworks::{
    ActorId, ArchetypeId, Cause, Content, ContentId, Error, Event, Natives, Payload, Span, Vector,
    Wall, World, Zone,
};

pub const TEXT: &str = include_str!("v1/content.toml");
pub static CONTENT: LazyLock<Content> = LazyLock::new(|| build(TEXT));

/// Waits 0.25 s for each number that it counts.
struct CountTo;

impl Step for CountTo {
    fn run(&self, step: &mut StepContext) -> Result<Progress, Error> {
        let count: u32 = step.recall().unwrap_or(0);
        step.remember(&(count + 1))?;
        Ok(if count as f32 >= step.arguments()[0] {
            Progress::Done
        } else {
            Progress::Wait(Span::per_tick(4))
        })
    }
}

pub fn build(text: &str) -> Content {
    let natives = Natives::default().step("CountTo", |_| Ok(CountTo));
    Content::builder()
        .toml("content.toml", text)
        .natives(natives)
        .build()
        .unwrap()
}

/// Three sages in a row, a potion and a wall.
pub fn start(content: &Content, seed: u64) -> World {
    let mut world = World::new(content.clone(), seed);
    world.space_mut().add_wall(Wall::new(
        Vector::new(7.0, -9.0, -9.0),
        Vector::new(8.0, 9.0, 9.0),
    ));
    let potion = Zone::new(
        content,
        content.find("Potion").unwrap(),
        Vector::ZERO,
        world.now(),
    );
    world.add_zone(potion.unwrap()).unwrap();
    (0..3).for_each(|place| spawn(&mut world, place));
    world
}

fn spawn(world: &mut World, place: usize) {
    let id = world
        .spawn(world.content().find::<ArchetypeId>("Sage").unwrap())
        .unwrap();
    world
        .space_mut()
        .place(id, Vector::new(2.0 * place as f32, 0.0, 0.0), 0.5);
}

/// Plays moves, and gives the events.
pub fn play(world: &mut World, moves: &[u64]) -> Vec<Event> {
    for &next in moves {
        // Whole twentieths of a second, so that commands and saves often meet deadlines.
        world.advance(Span::per_tick(20) * draw(next, 0, 6) as i64);
        let _ = command(world, next);
    }
    world.drain_events().collect()
}

fn draw(next: u64, which: u64, below: usize) -> usize {
    (Cause::new(next).then(which).to_bits() % below as u64) as usize
}

fn pick<Id: ContentId>(world: &World, next: u64) -> Id {
    let all: Vec<Id> = CONTENT.all().collect();
    world
        .content()
        .find(CONTENT.name(all[draw(next, 1, all.len())]))
        .unwrap()
}

fn command(world: &mut World, next: u64) -> Result<(), Error> {
    let actors: Vec<ActorId> = world.actors().map(|actor| actor.id()).collect();
    if actors.is_empty() {
        return Ok(());
    }
    let [id, other] = [2, 3].map(|which| actors[draw(next, which, actors.len())]);
    let (effect, ability, input) = (pick(world, next), pick(world, next), pick(world, next));
    let (tag, attribute, item) = (pick(world, next), pick(world, next), pick(world, next));
    let (spec, number) = (
        world.actor_mut(other).spec(effect)?,
        draw(next, 4, 60) as f32,
    );
    let payload = Payload::default()
        .with_instigator(other)
        .with_target(other)
        .with_magnitude(number)
        .with_tag(tag);
    let mut actor = world.actor_mut(id);
    let granted = actor
        .get()?
        .abilities()
        .last()
        .map(|granted| granted.handle());
    match draw(next, 5, 44) {
        0..9 => actor.apply_spec(spec.with_level(number)).map(drop),
        9 => actor.remove_effect(effect).map(drop),
        10..21 => actor.press(input),
        21..24 => actor.release(input),
        24 => actor.aim(Vector::new(number - 30.0, 0.0, 1.0)),
        25 => actor.activate_with(ability, payload),
        26 => actor.cancel(ability).map(drop),
        27 => actor.set_base(attribute, number),
        28 => actor.add_tag(tag),
        29 | 30 => actor.remove_tag(tag),
        31 => actor.send_event(tag, payload),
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
        39 => granted.map_or(Ok(()), |granted| actor.revoke(granted)),
        40 => actor.set_avatar(number > 20.0),
        41 => actor.equip(item),
        42 => actor.stow(item),
        _ => world
            .despawn(id)
            .inspect(|()| spawn(world, draw(next, 6, 3))),
    }
}
