//! What moves a pawn on each tick.

use serde::{Deserialize, Serialize};

use super::{Character, Jump, JumpPresses, MoveReport, Obstacle, PlainMover, Terrain};
use crate::{
    AbilitySystem, ArchetypeId, AttributeId, Body, Content, Error, InputId, Platforms, Space, Span,
    Time,
};

/// Moves a pawn's [`Body`] by its actor's controls, sliding along walls.
///
/// [`Mover::new`] makes a plain sphere that walks. An archetype with a `movement` gets a
/// [character](Self::character): a capsule that accelerates, climbs steps and rides lifts.
///
/// A step depends only on the mover, the body, the actor and the walls, so a client that replays it
/// ends up just where the server does.
///
/// ```
/// use gasworks::{Content, Controls, Mover, NewActor, Space, Span, Vector, World};
///
/// let content = Content::from_toml("attributes.Speed = 6")?;
/// let mut world = World::new(content.clone(), 0);
/// let hero = world.spawn(NewActor::default())?;
/// world.space_mut().place(hero, Vector::ZERO, 0.5);
/// world.set_mover(hero, Some(Mover::new(content.find("Speed")?)))?;
///
/// let mut controls = Controls::IDLE;
/// controls.set_movement(Vector::new(1.0, 0.0, 0.0));
/// world.actor_mut(hero).control(controls)?;
/// world.advance(Span::SECOND);
/// assert_eq!(world.space().position(hero).unwrap().x.round(), 6.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mover {
    pub(crate) kind: MoverKind,
    pub(crate) jump_presses: JumpPresses,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum MoverKind {
    Plain(PlainMover),
    Character(Character),
}

/// What all pawns move among in one tick.
#[derive(Clone, Copy)]
pub struct MoveContext<'a> {
    pub(crate) content: &'a Content,
    pub(crate) terrain: Terrain<'a>,
    pub(crate) obstacles: &'a [Obstacle],
    pub(crate) end: Time,
    step: Span,
}

impl<'a> MoveContext<'a> {
    /// For the tick that lasts `step` and ends at `end`. The platforms must have been moved to that time.
    pub fn new(
        content: &'a Content,
        walls: &'a dyn Space,
        platforms: &'a Platforms,
        end: Time,
        step: Span,
    ) -> Self {
        Self {
            content,
            terrain: Terrain { walls, platforms },
            obstacles: &[],
            end,
            step,
        }
    }

    /// The same for one pawn, with the [others that are in its way](crate::Runtime::obstacles).
    #[must_use]
    pub fn among(self, obstacles: &'a [Obstacle]) -> Self {
        Self { obstacles, ..self }
    }

    pub(crate) fn start(&self) -> Time {
        self.end - self.step
    }

    pub(crate) fn seconds(&self) -> f32 {
        self.step.as_secs() as f32
    }
}

impl Mover {
    /// Walks at the value of an attribute, in units a second, without gravity.
    pub fn new(speed: AttributeId) -> Self {
        Self::of(MoverKind::Plain(PlainMover {
            speed,
            gravity: 0.0,
            jump: None,
            vertical_speed: 0.0,
            grounded: false,
        }))
    }

    /// Moves as the `movement` of the actor's archetype says. `None` if it has none.
    pub fn character(content: &Content, archetype: ArchetypeId) -> Option<Self> {
        content.0.archetypes.get(archetype)?.movement.as_ref()?;
        Some(Self::of(MoverKind::Character(Character::default())))
    }

    pub(crate) fn of(kind: MoverKind) -> Self {
        Self {
            kind,
            jump_presses: JumpPresses::default(),
        }
    }

    /// Makes a plain mover fall at this many units a second squared, and no longer steer up or down.
    #[must_use]
    pub fn gravity(mut self, gravity: f32) -> Self {
        if let MoverKind::Plain(plain) = &mut self.kind {
            plain.gravity = gravity;
        }
        self
    }

    /// Makes a plain mover leave the ground at `speed` when `input` is pressed, unless it cannot walk.
    #[must_use]
    pub fn jump(mut self, input: InputId, speed: f32) -> Self {
        if let MoverKind::Plain(plain) = &mut self.kind {
            plain.jump = Some(Jump { input, speed });
        }
        self
    }

    /// The attribute that holds a plain mover's speed.
    pub fn speed(&self) -> Option<AttributeId> {
        Some(self.plain()?.speed)
    }

    /// Whether gravity holds it on a floor.
    pub fn is_grounded(&self) -> bool {
        match &self.kind {
            MoverKind::Plain(plain) => plain.grounded,
            MoverKind::Character(character) => character.footing.is_some(),
        }
    }

    /// The button that makes a plain mover jump, if any does.
    pub fn jump_input(&self) -> Option<InputId> {
        Some(self.plain()?.jump?.input)
    }

    pub(crate) fn plain(&self) -> Option<&PlainMover> {
        match &self.kind {
            MoverKind::Plain(plain) => Some(plain),
            MoverKind::Character(_) => None,
        }
    }

    /// Takes the presses so far as seen, so that none of them makes it jump. Call it together with
    /// [`ActorMut::skip_presses`](crate::ActorMut::skip_presses).
    pub fn skip_presses(&mut self) {
        self.jump_presses = JumpPresses::default();
    }

    /// Checks one that came from a file or a socket.
    pub fn validate(&self, content: &Content) -> Result<(), Error> {
        match &self.kind {
            MoverKind::Plain(plain) => {
                content.0.check(plain.speed)?;
                plain
                    .jump
                    .map_or(Ok(()), |jump| content.0.check(jump.input))
            }
            MoverKind::Character(character) if character.is_finite() => Ok(()),
            MoverKind::Character(_) => Err(Error::InvalidState("a mover's speed is not finite")),
        }
    }

    /// Moves `body` through a tick. Call it once the actor's abilities have run to the tick's end.
    ///
    /// If the actor must hear of something, such as a landing, it gives a report for
    /// [`Runtime::report_move`](crate::Runtime::report_move).
    #[must_use]
    pub fn step(
        &mut self,
        body: &mut Body,
        actor: &AbilitySystem,
        context: &MoveContext,
    ) -> Option<MoveReport> {
        if actor.has_avatar() {
            body.facing = actor.controls().aim();
        }
        match &mut self.kind {
            MoverKind::Plain(plain) => {
                plain.step(body, actor, &mut self.jump_presses, context);
                None
            }
            MoverKind::Character(character) => {
                character.step(body, actor, &mut self.jump_presses, context)
            }
        }
    }
}
