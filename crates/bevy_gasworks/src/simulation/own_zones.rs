//! The zones that a client's own actor has spawned: predicted in a list, and shown as entities.
//!
//! As with projectiles, entities follow the list only after a replay, so that a zone keeps its entity.

use std::collections::BTreeMap;

use bevy::prelude::*;
use gasworks::{Cause, Zone};

use crate::base::body::Body;
use crate::base::clock::{Predicted, PredictedSystems};
use crate::base::content::Rules;
use crate::base::role::Role;
use crate::simulation::gameplay::Gameplay;
use crate::simulation::shot::fly;
use crate::simulation::zone::{Area, show};

pub(crate) fn plugin(app: &mut App) {
    let update = update.run_if(resource_equals(Role::Client));
    app.init_resource::<OwnZones>().add_systems(
        Predicted,
        update.in_set(PredictedSystems::Projectiles).after(fly),
    );
}

#[derive(Resource, Default)]
pub(crate) struct OwnZones {
    pub zones: Vec<Zone>,
    /// How many have been taken out of the list to be updated.
    being_updated: usize,
    entities: BTreeMap<Cause, Entity>,
}

impl OwnZones {
    pub fn count(&self) -> usize {
        self.zones.len() + self.being_updated
    }

    #[cfg_attr(not(feature = "net"), expect(dead_code))]
    pub fn shows(&self, entity: Entity) -> bool {
        self.entities.values().any(|&it| it == entity)
    }
}

fn update(mut gameplay: Gameplay) {
    let (rules, host) = gameplay.split();
    let mut zones = std::mem::take(&mut host.own_zones.zones);
    host.own_zones.being_updated = zones.len();
    zones.retain_mut(|zone| rules.update_zone(host, zone));
    zones.append(&mut host.own_zones.zones);
    (host.own_zones.zones, host.own_zones.being_updated) = (zones, 0);
}

/// Gives each zone an entity, and despawns those of the zones that have gone.
#[cfg_attr(not(feature = "net"), expect(dead_code))]
pub(crate) fn show_own_zones(
    mut own: ResMut<OwnZones>,
    mut shown: Query<(&mut Area, &mut Body)>,
    rules: Res<Rules>,
    mut commands: Commands,
) {
    let mut old = std::mem::take(&mut own.entities);
    let entities = own.zones.iter().map(|zone| {
        let (area, body) = show(zone, &rules);
        let kept = old.remove(&zone.id()).and_then(|entity| {
            let (mut old_area, mut old_body) = shown.get_mut(entity).ok()?;
            old_area.set_if_neq(area);
            old_body.set_if_neq(body);
            Some(entity)
        });
        (
            zone.id(),
            kept.unwrap_or_else(|| commands.spawn((area, body)).id()),
        )
    });
    own.entities = entities.collect();
    for entity in old.into_values() {
        commands.entity(entity).try_despawn();
    }
}
