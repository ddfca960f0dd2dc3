//! Who is in a zone, and what it does to them.

use std::collections::{HashMap, HashSet};

use super::aura::Renewal;
use super::{Zone, ZoneDef};
use crate::ability::ScriptStart;
use crate::{Payload, Vector};

use crate::cause::Via;
use crate::content::Definitions;
use crate::effect::{Duration, Lender, Term};
use crate::number::is_storable;
use crate::prediction::journal::Occasion;
use crate::prediction::{Field, Influence};
use crate::runtime::{Action, Operation, Purpose, Rehearsal};
use crate::space::{Scan, Side, is_exposed};
use crate::time::FineTime;
use crate::{
    ActorId, Cause, Causer, EffectRefusal, Error, EventKind, Hit, Host, Runtime, Spec, Time,
};

impl Runtime {
    /// Applies a zone's effects to whoever has entered, and takes them from whoever has left.
    /// Tells whether the zone still exists. Call it on every tick, after the bodies have moved.
    pub fn update_zone(&mut self, host: &mut dyn Host, zone: &mut Zone) -> bool {
        self.update_zone_at(host, zone, self.now().into())
    }

    /// `now` is the exact present, from which the timers of the zone's effects start.
    pub(crate) fn update_zone_at(
        &mut self,
        host: &mut dyn Host,
        zone: &mut Zone,
        now: FineTime,
    ) -> bool {
        let content = self.content().clone();
        let Some(def) = content.0.zones.get(zone.kind) else {
            return false;
        };
        let influence = match def.consumed {
            true => Influence::Pickup,
            false => Influence::Zone,
        };
        self.on_occasion(Occasion::Foreign(influence), |runtime| {
            let update = Update {
                runtime,
                host,
                content: &content.0,
                def,
                zone,
                now,
            };
            update.run()
        })
    }
}

struct Update<'a> {
    runtime: &'a mut Runtime,
    host: &'a mut dyn Host,
    content: &'a Definitions,
    def: &'a ZoneDef,
    zone: &'a mut Zone,
    now: FineTime,
}

/// What came of an actor entering a zone.
#[derive(Default)]
struct Entry {
    took_anything: bool,
    to_uphold: Vec<Spec>,
}

impl Update<'_> {
    fn run(mut self) -> bool {
        let now = self.now.time();
        let owner_goes_on = self.zone.follow(self.host, self.def);
        // Its life begins here, so that it hits whoever stands in it however short that is.
        let opens = self.zone.has_place && std::mem::take(&mut self.zone.is_unopened);
        if opens {
            self.zone.ends_at = self.def.end_of_life(now);
        }
        if self.runtime.is_authority() {
            self.follow_passive();
        }
        let lasts = owner_goes_on && now < self.zone.ends_at;
        let is_active = (lasts || opens) && self.zone.has_place && self.zone.available_at <= now;
        let mut present = if is_active && self.runtime.is_authority() {
            self.candidates()
        } else {
            Vec::new()
        };
        self.zone
            .reserved_for
            .take_if(|it| self.host.actor(*it).is_none());
        present.retain(|&(actor, _)| self.zone.reserved_for.is_none_or(|it| it == actor));
        if self.zone.dropped.is_some() {
            return !self.hand_out(&present) && lasts;
        }
        if self.def.consumed {
            let taken = present.iter().any(|&(actor, hit)| self.consume(actor, hit));
            return lasts && (!taken || self.def.respawn.is_some());
        }
        self.admit(&present);
        if !lasts {
            self.admit(&[]);
        }
        lasts
    }

    /// Who is in the zone and passes its filter, nearest first.
    fn candidates(&self) -> Vec<(ActorId, Hit)> {
        let (zone, def, space) = (&*self.zone, self.def, self.host.space());
        let side = Side::new(zone.team, self.runtime.friendly_fire());
        let scan = Scan::new(self.content, self.host, zone.owner, side).in_the_present();
        let meets_condition = |id| {
            let mut conditions = def.when.iter().zip(self.host.actor(id));
            conditions.all(|(when, actor)| actor.evaluate(self.content, when) != 0.0)
        };
        scan.overlap(zone.position, def.radius)
            .into_iter()
            .filter_map(|hit| Some((hit.actor?, hit)))
            .filter(|(actor, hit)| {
                scan.accepts(&def.filter, hit)
                    && meets_condition(*actor)
                    && (def.through_walls || is_exposed(space, zone.position, hit))
            })
            .collect()
    }

    /// For a change that the client of the zone's owner cannot foresee.
    fn note_in_journal(&mut self, influence: Influence) {
        if let Some((journal, owner)) = self.runtime.journal_if_kept().zip(self.zone.owner) {
            journal.note(owner, influence, Field::Zone(self.zone.id));
        }
    }

    /// Lets in those of `present` that are new, and lets go of all others.
    fn admit(&mut self, present: &[(ActorId, Hit)]) {
        let (inside, lender) = (
            self.zone.inside.iter().map(|(actor, _)| *actor),
            self.lender(),
        );
        // On most ticks the same actors are there, in the same order.
        if inside.eq(present.iter().map(|&(actor, _)| actor)) {
            for (place, &(_, hit)) in present.iter().enumerate() {
                self.uphold_all(place, hit);
            }
            return;
        }
        let staying: HashSet<ActorId> = present.iter().map(|&(actor, _)| actor).collect();
        for (actor, _) in self
            .zone
            .inside
            .extract_if(.., |(actor, _)| !staying.contains(actor))
        {
            if let Some(lender) = lender {
                self.runtime
                    .perform(self.host, actor, Action::Withdraw(lender));
            }
        }
        let places: HashMap<ActorId, usize> = self
            .zone
            .inside
            .iter()
            .map(|(actor, _)| *actor)
            .zip(0..)
            .collect();
        for &(actor, hit) in present {
            match places.get(&actor) {
                Some(&place) => self.uphold_all(place, hit),
                None => {
                    let entry = self.enter(actor, hit);
                    self.zone.inside.push((actor, entry.to_uphold));
                    self.run_steps(actor, hit);
                }
            }
        }
    }

    /// Gives a drop's items to the nearest who have room. Tells whether none is left.
    fn hand_out(&mut self, present: &[(ActorId, Hit)]) -> bool {
        self.zone
            .inside
            .retain(|(dropper, _)| present.iter().any(|(actor, _)| actor == dropper));
        for &(actor, hit) in present {
            let Some(dropped) = self.zone.dropped.as_deref_mut() else {
                break;
            };
            let may_take = self
                .zone
                .inside
                .iter()
                .all(|(dropper, _)| *dropper != actor)
                && self
                    .host
                    .actor(actor)
                    .is_some_and(|it| it.has_room_for(self.content, dropped));
            if !may_take {
                continue;
            }
            let mut rest = Some(dropped.clone());
            // Whatever goes wrong afterwards has been reported as a fault, and the items are where `rest` says.
            _ = self.runtime.operate(self.host, actor, |op| {
                rest = rest.take().and_then(|it| op.pick_up(it));
                Ok(())
            });
            match rest {
                Some(rest) => *dropped = rest,
                None => self.zone.dropped = None,
            }
            self.enter(actor, hit);
            self.run_steps(actor, hit);
        }
        if self.zone.dropped.is_none() {
            self.zone.available_at = Time::NEVER;
        }
        self.zone.dropped.is_none()
    }

    /// A taker to whom it would give nothing leaves the pickup for the next.
    fn consume(&mut self, actor: ActorId, hit: Hit) -> bool {
        // One without effects or items means something to the game's own code.
        let is_token = self.def.effects.is_empty() && self.def.items.is_empty();
        let taken = is_token
            || (self.has_room(actor)
                && !self.would_be_wasted(actor, hit)
                && self.enter(actor, hit).took_anything);
        if taken {
            self.note_in_journal(Influence::Pickup);
            self.zone.available_at = self
                .def
                .respawn
                .map_or(Time::NEVER, |respawn| self.now.time() + respawn);
            self.runtime.emit(
                actor,
                EventKind::PickedUp {
                    zone: self.zone.kind,
                },
            );
            self.run_steps(actor, hit);
        }
        taken
    }

    fn has_room(&self, id: ActorId) -> bool {
        self.host
            .actor(id)
            .is_some_and(|it| it.has_room_for_each(self.content, &self.def.items))
    }

    /// Whether the actor has all its items, and its effects would change nothing, as a potion does at
    /// full health.
    fn would_be_wasted(&self, id: ActorId, hit: Hit) -> bool {
        let Some(actor) = self.host.actor(id) else {
            return true;
        };
        let is_carried = |&item: &_| actor.items().any(|carried| carried.item == item);
        let changes_nothing = |roll| {
            let mut rehearsal = Rehearsal::new(
                self.content,
                actor.clone(),
                self.now.time(),
                Purpose::Effect,
            );
            rehearsal.fix_rolls(roll);
            let mut took_token = false;
            for spec in self.specs_for(id, hit) {
                // An effect that does nothing at all means something to the game's own code.
                let def = &self.content.effects[spec.effect];
                let is_token =
                    def.modifiers.is_empty() && def.executions.is_empty() && def.removes.is_empty();
                took_token |= rehearsal.run(|op| op.apply(spec)).is_ok() && is_token;
            }
            !took_token && rehearsal.actor == *actor && !rehearsal.has_side_effects()
        };
        // With the best luck and with the worst, or a mine that missed would try again on every tick.
        self.def.items.iter().all(is_carried)
            && [0.0, 1.0_f32.next_down()].into_iter().all(changes_nothing)
    }

    fn cause_for(&self, actor: ActorId) -> Cause {
        self.zone
            .id
            .via(Via::Collision, actor.to_bits())
            .then(self.now.time().flicks() as u64)
    }

    fn specs_for(&self, actor: ActorId, hit: Hit) -> Vec<Spec> {
        let (cause, causer) = (self.cause_for(actor), Causer::Zone(self.zone.kind));
        let numbered = self.zone.specs.iter().zip(0..);
        numbered
            .filter(|(spec, _)| is_storable(spec.level))
            .map(|(spec, index)| {
                spec.clone()
                    .with_causer(causer)
                    .with_hit(hit)
                    .caused_by(cause.then(index))
            })
            .collect()
    }

    fn enter(&mut self, actor: ActorId, hit: Hit) -> Entry {
        let (def, now, cause, terms) = (self.def, self.now, self.cause_for(actor), self.terms());
        let (specs, mut entry) = (self.specs_for(actor, hit), Entry::default());
        // Whatever goes wrong has been reported as a fault.
        let _ = self.runtime.operate(self.host, actor, |op| {
            op.work.origin.cause = cause;
            op.reach(now);
            for &item in &def.items {
                let is_new = op.actor.items().all(|carried| carried.item != item);
                match op.give_item(item) {
                    Ok(()) => entry.took_anything |= is_new,
                    // Only a zone that is not consumed comes to a full bag, and it has more.
                    Err(Error::RequestRefused(_)) => {}
                    Err(error) => op.fault(error),
                }
            }
            for spec in specs {
                let result = apply_or_lend(op, terms, spec.clone());
                entry.took_anything |= result.is_ok();
                let infinite =
                    matches!(op.content.effects[spec.effect].duration, Duration::Infinite);
                if infinite && result != Err(EffectRefusal::Chance) {
                    entry.to_uphold.push(spec);
                }
            }
            Ok(())
        });
        entry
    }

    /// Starts `on_enter`, for which the zone's centre is the place of impact.
    fn run_steps(&mut self, visitor: ActorId, hit: Hit) {
        let Some(script) = self.def.on_enter else {
            return;
        };
        let runner = self.zone.owner.unwrap_or(visitor);
        let centre = Hit::new(self.zone.position, Vector::UP, hit.distance);
        let start = ScriptStart {
            script,
            cause: self.cause_for(visitor),
            level: if self.zone.ability_level > 0.0 {
                self.zone.ability_level
            } else {
                self.def.level
            },
            cast: None,
            caller_values: Vec::new(),
            targets: vec![hit],
            payload: Payload::default()
                .with_instigator(runner)
                .with_target(visitor)
                .with_hit(centre),
        };
        self.runtime
            .perform(self.host, runner, Action::RunScript(Box::new(start)));
    }

    /// For the visitor at `place` in the zone's list.
    fn uphold_all(&mut self, place: usize, hit: Hit) {
        let (actor, specs) = &mut self.zone.inside[place];
        let (actor, mut specs) = (*actor, std::mem::take(specs));
        specs.retain(|spec| self.uphold(actor, spec, hit));
        self.zone.inside[place].1 = specs;
    }

    /// Applies an effect that was refused or has been removed, once the actor would accept it.
    /// Tells whether to keep trying.
    fn uphold(&mut self, actor: ActorId, spec: &Spec, hit: Hit) -> bool {
        let terms = self.terms();
        let in_place = self.host.actor(actor).is_some_and(|actor| match terms {
            Some((lender, _)) => actor.has_borrowed(lender, spec.effect),
            None => actor.stacks(spec.effect) > 0,
        });
        let retry = |op: &mut Operation| {
            let spec = spec.clone().with_hit(hit);
            Ok(!op.would_accept(&spec) || apply_or_lend(op, terms, spec).is_ok())
        };
        in_place || self.runtime.operate(self.host, actor, retry) == Ok(true)
    }

    fn follow_passive(&mut self) {
        let owner = self.zone.owner.and_then(|owner| self.host.actor(owner));
        match owner.and_then(|owner| {
            self.zone
                .follow_levels(self.content, owner, self.now.time())
        }) {
            Some(Renewal::Moved(before, after)) => self.move_specs(&before, &after),
            Some(Renewal::Closed) => {
                self.note_in_journal(Influence::Zone);
                self.zone.close();
            }
            None => {}
        }
    }

    fn move_specs(&mut self, before: &[Spec], after: &[Spec]) {
        let follow = |spec: &mut Spec| {
            if let Some((from, to)) = before
                .iter()
                .zip(after)
                .find(|(from, _)| from.effect == spec.effect)
            {
                *spec = spec.moved_like(from, to);
            }
        };
        self.zone.specs.iter_mut().for_each(follow);
        let lender = self.lender();
        for (actor, upheld) in &mut self.zone.inside {
            upheld.iter_mut().for_each(follow);
            for (lender, spec) in upheld
                .iter()
                .filter_map(|spec| Some((lender?, spec.clone())))
            {
                self.runtime
                    .perform(self.host, *actor, Action::Renew(lender, spec));
            }
        }
    }

    /// `None` if its effects are the actor's to keep.
    fn lender(&self) -> Option<Lender> {
        (self.def.remove_on_leave && !self.def.consumed).then_some(Lender::Zone(self.zone.id))
    }

    /// Who lends its effects, and for how long.
    fn terms(&self) -> Option<(Lender, Term)> {
        let term = Term {
            until: self.zone.ends_at.deadline(),
            run: self.zone.run,
        };
        self.lender().map(|lender| (lender, term))
    }
}

fn apply_or_lend(
    op: &mut Operation,
    terms: Option<(Lender, Term)>,
    spec: Spec,
) -> Result<(), EffectRefusal> {
    match terms {
        Some((lender, term)) => op.lend_for(lender, spec, term),
        None => op.apply(spec).map(drop),
    }
}
