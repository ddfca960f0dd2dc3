//! Flying a host's projectiles, and carrying out what comes of their contacts.

use super::flight::{Contact, ContactKind, Flight};
use super::{Flights, Projectile, ProjectileDef};
use crate::ability::ScriptStart;
use crate::cause::Via;
use crate::prediction::journal::Occasion;
use crate::prediction::{Field, Influence};
use crate::runtime::Action;
use crate::space::{Scan, Side};
use crate::{Cause, Causer, Cue, CueKind, EventKind, Host, Payload, Runtime};

impl Runtime {
    /// [Flies](Self::fly) each of a host's projectiles, and drops those whose flight is over. Those
    /// that are launched meanwhile wait for the next tick.
    pub fn fly_all<H: Host>(&mut self, host: &mut H, flights: impl Fn(&mut H) -> &mut Flights) {
        let mut flying = std::mem::take(&mut flights(host).flying);
        flights(host).being_moved = flying.len();
        flying.retain_mut(|projectile| self.fly(host, projectile));
        let flights = flights(host);
        flying.append(&mut flights.flying);
        (flights.flying, flights.being_moved) = (flying, 0);
    }

    /// Sweeps a projectile up to the present, and applies its effects to what it hits.
    /// Tells whether it is still flying. Call it on every tick, after the bodies have moved.
    pub fn fly(&mut self, host: &mut dyn Host, projectile: &mut Projectile) -> bool {
        let content = self.content().clone();
        let Some(def) = content.0.projectiles.get(projectile.kind) else {
            return false;
        };
        let (shooter, side) = (
            projectile.shooter,
            Side::new(projectile.team, self.friendly_fire()),
        );
        let scan = Scan::new(&content.0, host, Some(shooter), side);
        let mut flight = Flight {
            projectile,
            def,
            scan,
            contacts: Vec::new(),
        };
        let goes_on = flight.fly_to(self.now());
        let (has_met_another, contacts) = (flight.scan.has_met_another(), flight.contacts);
        if let Some(journal) = self.journal_if_kept().filter(|_| has_met_another) {
            journal.note(
                shooter,
                Influence::OtherActor,
                Field::Projectile(projectile.id),
            );
        }
        let on_shooter = if has_met_another {
            Occasion::Meeting
        } else {
            Occasion::Own
        };
        for contact in contacts {
            if contact.kind == ContactKind::Impact {
                self.strike(host, projectile, def, &contact, on_shooter);
            }
            self.on_occasion(on_shooter, |runtime| {
                runtime.tell_shooter(host, projectile, def, contact)
            });
        }
        goes_on
    }

    fn strike(
        &mut self,
        host: &mut dyn Host,
        projectile: &Projectile,
        def: &ProjectileDef,
        contact: &Contact,
        on_shooter: Occasion,
    ) {
        let shooter = projectile.shooter;
        if let Some(tag) = def.impact_cue {
            let id = projectile.id.via(Via::Cue, contact.number.into());
            let level = projectile.specs.first().map_or(1.0, |spec| spec.level);
            let cue = Cue {
                hit: Some(contact.hit),
                ..Cue::new(id.shortened(), tag, CueKind::Executed, Some(shooter), level)
            };
            self.emit(shooter, EventKind::Cue(Box::new(cue)));
        }
        for (hit, victim) in contact
            .victims
            .iter()
            .filter_map(|hit| Some((hit, hit.actor?)))
        {
            let (occasion, specs) = match victim == shooter {
                true => (on_shooter, &projectile.specs),
                false if projectile.secret_specs.is_empty() => {
                    (Occasion::Foreign(Influence::OtherActor), &projectile.specs)
                }
                false => (
                    Occasion::Foreign(Influence::OtherActor),
                    &projectile.secret_specs,
                ),
            };
            for spec in specs {
                let cause = contact
                    .cause_from(spec.cause)
                    .via(Via::Collision, victim.to_bits());
                let spec = spec
                    .clone()
                    .with_hit(*hit)
                    .with_causer(Causer::Projectile(projectile.kind))
                    .caused_by(cause);
                self.on_occasion(occasion, |runtime| {
                    runtime.perform(host, victim, Action::Apply(spec))
                });
            }
        }
    }

    /// Runs the script for a contact, and lets a step go on that awaits the flight.
    fn tell_shooter(
        &mut self,
        host: &mut dyn Host,
        projectile: &Projectile,
        def: &ProjectileDef,
        contact: Contact,
    ) {
        let Some(course) = &projectile.course else {
            return;
        };
        let (script, cause) = (contact.script_in(def), contact.cause_from(projectile.id));
        let targets = match contact.victims.is_empty() {
            true => vec![contact.hit],
            false => contact.victims,
        };
        let payload = Payload {
            instigator: Some(projectile.shooter),
            target: contact.hit.actor,
            hit: Some(contact.hit),
            ..Payload::default()
        };
        // The shooter may be gone, and whatever else goes wrong is reported as a fault.
        let _ = self.operate(host, projectile.shooter, |op| {
            op.work.origin.cause = cause;
            if let Some(script) = script {
                let launch = course.launch.clone();
                op.run_script(ScriptStart {
                    script,
                    cause,
                    level: launch.level,
                    cast: Some(launch.cast),
                    caller_values: launch.caller_values,
                    targets: targets.clone(),
                    payload,
                });
            }
            if contact.kind != ContactKind::Bounce {
                op.finish_awaiting_step(projectile.id, Some(&targets));
            }
            Ok(())
        });
    }
}

impl Contact {
    fn cause_from(&self, cause: Cause) -> Cause {
        match self.number {
            0 => cause,
            number => cause.via(Via::Tick, number.into()),
        }
    }

    fn script_in(&self, def: &ProjectileDef) -> Option<crate::AbilityId> {
        match self.kind {
            ContactKind::Impact => def.on_impact,
            ContactKind::Bounce => def.on_bounce,
            ContactKind::Expiry => def.on_expire,
        }
    }
}
