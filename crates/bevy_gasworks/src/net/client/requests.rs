//! Carrying out what the client asks for in a frame.

use bevy::prelude::*;
use gasworks::prediction::{InputFrame, OwnState, Sight, Tick};
use gasworks::{Content, ContentHash};
use gasworks_net::client::{Request, Restore};
use gasworks_net::testing::Predictor;
use serde_json::Value;

use super::departed::FormerActor;
use super::restore::{BeforeReplay, OwnPlayer};
use super::sight::InSight;
use super::stand_ins::StandIns;
use super::told::{publish_retractions, publish_told};
use super::{Client, Correction, ForceRollback, net_of};
use crate::base::clock::{Clock, Predicted};
use crate::base::content::GameContent;
use crate::base::input::{LocalInput, apply_frame, sample_frame};
use crate::base::turn::Turn;
use crate::net::audit::{ClientAudit, ServerLogs};
use crate::net::own_state::{OwnEntities, describe};
use crate::net::{DisconnectReason, capture_own_state};
use crate::simulation::own_zones::show_own_zones;
use crate::simulation::platform::{Platforms, share_platforms};
use crate::simulation::publish::publish_events;
use crate::simulation::shot::show_shots;
use crate::simulation::space::DrawnActors;
use crate::simulation::tick::gather_input;
use crate::storage::reload::follow_server;

/// The entities that stand for what the server has sent.
#[derive(Resource, Default)]
pub(super) struct Mirror {
    own: OwnPlayer,
    sight: InSight,
    stand_ins: StandIns,
    before_replay: Option<BeforeReplay>,
    /// The number of the last [`Turn`] that the local input has been given.
    last_turn: u8,
}

pub(super) fn serve(world: &mut World) -> Result<(), DisconnectReason> {
    let is_forced = world.contains_resource::<ForceRollback>();
    answer(world, |net| net.force_rollback(is_forced));
    world.resource_scope(|world, mut mirror: Mut<Mirror>| {
        while let Some(net) = net_of(world)
            && let Some(request) = net.poll_request()?
        {
            mirror.carry_out(world, request)?;
        }
        follow_clock(world);
        for item in mirror.sight.respawned(world) {
            answer(world, |net| net.show_again(item));
        }
        let platforms = world.resource::<Platforms>().drawn(world.resource());
        let bodies = net_of(world).map_or(Vec::new(), |net| net.bodies(&platforms).collect());
        mirror.sight.move_bodies(world, bodies);
        let drawn = net_of(world).map(|net| net.sight()).unwrap_or_default();
        let own_actor = mirror.own.actor();
        mirror.stand_ins.update(world, own_actor, &drawn);
        world.resource_mut::<DrawnActors>().0 = drawn;
        share_platforms(world);
        Ok(())
    })
}

fn answer(world: &mut World, call: impl FnOnce(&mut gasworks_net::Client)) {
    if let Some(net) = net_of(world) {
        call(net);
    }
}

fn follow_clock(world: &mut World) {
    let Some(net) = net_of(world) else { return };
    let (tick, is_paused) = (net.tick(), net.is_paused());
    let (overstep, viewed) = (net.overstep(), net.viewed());
    let mut clock = world.resource_mut::<Clock>();
    (clock.tick, clock.paused, clock.viewed) = (tick, is_paused, viewed);
    clock.overstep = overstep.unwrap_or(clock.overstep);
}

impl Mirror {
    fn carry_out(&mut self, world: &mut World, request: Request) -> Result<(), DisconnectReason> {
        match request {
            Request::Restore(restore) => self.restore(world, *restore)?,
            Request::ReadInput(_) => {
                follow_clock(world);
                gather_input(world);
                let frame = sample_frame(world);
                answer(world, |net| net.submit_input(frame));
            }
            Request::Step {
                tick,
                input,
                sight,
                is_replay,
            } => {
                step(world, self.own.actor(), tick, &(input, sight));
                let state = capture_own_state(world, self.own.actor());
                answer(world, |net| net.submit_state(state));
                if !is_replay {
                    publish_events(world);
                    show_spawned(world);
                }
            }
            Request::FinishReplay => self.finish_replay(world),
            Request::Show(sighting) => {
                if !self.sight.show(world, *sighting) {
                    answer(world, |net| net.postpone());
                }
            }
            Request::Hide(item) => self.sight.hide(world, item),
            Request::Publish(events) => publish_told(world, events),
            Request::Settle(time) => publish_retractions(world, time),
            Request::ChangeContent(hash) => self.change_content(world, hash)?,
        }
        Ok(())
    }

    fn restore(&mut self, world: &mut World, restore: Restore) -> Result<(), DisconnectReason> {
        let entities = restore.state.as_ref().map(OwnEntities::of).transpose()?;
        if entities.as_ref().is_some_and(|it| !it.have_arrived(world)) {
            answer(world, |net| net.postpone());
            return Ok(());
        }
        if let Some(item) = restore.replaces {
            self.sight.hide(world, item);
        }
        if restore.is_new_actor || !self.own.is_actor_of(world, entities.as_ref()) {
            self.own.release(world);
        }
        self.before_replay = Some(BeforeReplay::take(world, self.own.actor()));
        world.resource_mut::<Clock>().replaying = true;
        if let Some(correction) = restore.correction {
            self.audit(world, &correction);
            world.write_message(Correction(correction));
        }
        self.own
            .restore(world, restore.state.zip(entities), restore.tick);
        Ok(())
    }

    fn audit(&mut self, world: &mut World, correction: &gasworks_net::client::Correction) {
        let Some(logs) = world.get_resource::<ServerLogs>().cloned() else {
            return;
        };
        let (peer, logs) = (world.get_resource::<Client>().map(Client::id), logs.lock());
        if let Some(log) = peer.and_then(|peer| logs.get(&peer)) {
            let mut audit = world.remove_resource::<ClientAudit>().unwrap_or_default();
            let own = &mut self.own;
            audit.check(correction, log, &mut Rehearsal { world, own });
            world.insert_resource(audit);
        }
    }

    fn finish_replay(&mut self, world: &mut World) {
        // The replay's events are dropped here.
        publish_events(world);
        world.resource_mut::<Clock>().replaying = false;
        show_spawned(world);
        if let Some(before) = self.before_replay.take() {
            before.settle(world, self.own.actor());
        }
        self.follow_turn(world);
        if let Some(mismatch) = net_of(world).and_then(|net| net.take_replay_mismatch()) {
            ForceRollback::note(world, &mismatch);
        }
    }

    fn follow_turn(&mut self, world: &mut World) {
        let turn = self.own.actor().and_then(|it| world.get::<Turn>(it));
        if let Some(&Turn {
            number,
            pending: Some(facing),
        }) = turn
            && number != self.last_turn
        {
            self.last_turn = number;
            world.resource_mut::<LocalInput>().set_aim(facing);
        }
    }

    fn change_content(
        &mut self,
        world: &mut World,
        hash: ContentHash,
    ) -> Result<(), DisconnectReason> {
        // It is in the ids of the old content.
        world.insert_resource(FormerActor::default());
        follow_server(world, hash)
            .map_err(|missing| DisconnectReason::content_changed(hash, missing.newest))?;
        let content = (**world.resource::<GameContent>()).clone();
        answer(world, |net| net.change_content(content));
        Ok(())
    }
}

fn show_spawned(world: &mut World) {
    show_shots(world);
    world
        .run_system_cached(show_own_zones)
        .expect("`AbilityPlugin` should have been added");
}

fn step(
    world: &mut World,
    actor: Option<Entity>,
    tick: Tick,
    (input, drawn): &(InputFrame, Sight),
) {
    world.resource_mut::<DrawnActors>().0 = drawn.clone();
    share_platforms(world);
    world.resource_mut::<Clock>().tick = tick;
    if let Some(actor) = actor {
        apply_frame(world, actor, input);
    }
    world.run_schedule(Predicted);
}

/// Predicts for an audit, inside the replay of a correction.
struct Rehearsal<'a> {
    world: &'a mut World,
    own: &'a mut OwnPlayer,
}

impl Predictor for Rehearsal<'_> {
    fn predict(
        &mut self,
        state: OwnState,
        from: Tick,
        inputs: &[(InputFrame, Sight)],
    ) -> Option<Vec<u8>> {
        let entities = OwnEntities::of(&state).ok()?;
        if !entities.have_arrived(self.world) || !self.own.is_actor_of(self.world, Some(&entities))
        {
            return None;
        }
        self.own.restore(self.world, Some((state, entities)), from);
        for (ticks, input) in (1..).zip(inputs) {
            step(self.world, self.own.actor(), from + ticks, input);
        }
        Some(capture_own_state(self.world, self.own.actor()))
    }

    fn describe(&self, state: &OwnState) -> Value {
        describe(self.world, state)
    }

    fn content(&self) -> &Content {
        self.world.resource::<GameContent>()
    }
}
