//! The keys of projectiles and zones, and of the spots where maps place zones.

use std::collections::HashSet;

use super::{Lint, items, unless_the_game, written};
use crate::ability::Spawnable;
use crate::ability::step::{Act, StepKind};
use crate::content::node::Node;
use crate::space::TeamFilter;
use crate::zone::ZoneDef;

impl Lint<'_> {
    pub(super) fn check_spawnables(&self) {
        self.check_projectiles();
        self.check_zones();
        self.check_spots();
    }

    fn check_projectiles(&self) {
        for (_, def, node) in written(self.document, "projectiles", &self.content.projectiles) {
            let splashes = def.splash.as_constant() != Some(0.0);
            if def.filter.include_self && !splashes && def.homing.is_none() {
                self.doubt(node, "include_self", "does nothing without `splash` or `homing`, since a projectile flies through its shooter; add one, or remove this");
            }
            if splashes && def.on_hit.is_empty() && def.on_impact.is_none() {
                self.doubt(
                    node,
                    "splash",
                    "has no effects to spread; list some in `on_hit`",
                );
            }
        }
    }

    fn check_zones(&self) {
        let content = self.content;
        let spawned: HashSet<_> = self
            .all_steps()
            .filter_map(|step| match *step.kind {
                StepKind::Act(Act::Spawn(ref spawn)) if let Spawnable::Zone(id) = spawn.what => {
                    Some(id)
                }
                _ => None,
            })
            .collect();
        let placed: HashSet<_> = content
            .maps
            .0
            .iter()
            .flat_map(|map| map.zones())
            .map(|it| it.zone)
            .collect();
        for (id, def, node) in written(self.document, "zones", &content.zones) {
            self.check_zone(def, node);
            if !spawned.contains(&id) {
                for (key, is_on) in [
                    ("follows", def.follows),
                    ("include_self", def.filter.include_self),
                ] {
                    if is_on {
                        self.doubt_unmet(node, key, "needs an owner, and only a zone that an ability spawns has one; add a `spawn` step, or remove this");
                    }
                }
            } else if def.level != 1.0 && !placed.contains(&id) && !self.is_used_by_game(id) {
                let otherwise = unless_the_game("places it", "zone");
                self.doubt_unmet(node, "level", &format!("is never used, since a spawned zone has its ability's; put it in the `spawn` step, or {otherwise}"));
            }
        }
    }

    fn check_zone(&self, def: &ZoneDef, node: &Node) {
        if def.remove_on_leave && def.consumed {
            self.doubt(node, "remove_on_leave", "does nothing on a `consumed` zone, whose taker keeps the effects; remove one of them");
        } else if def.remove_on_leave
            && def
                .effects
                .iter()
                .all(|&it| self.content.effects[it].is_instant())
        {
            self.doubt(node, "remove_on_leave", "has no lasting effect to take back; give one of the `effects` a `duration`, or remove this");
        }
        if def
            .respawn
            .zip(def.lifetime)
            .is_some_and(|(respawn, lifetime)| respawn > lifetime)
        {
            self.doubt(
                node,
                "respawn",
                "is longer than the `lifetime`, so the zone never comes back; shorten it",
            );
        }
    }

    fn check_spots(&self) {
        for (id, map, node) in written(self.document, "maps", &self.content.maps) {
            for (placed, spot) in map.zones().iter().zip(zone_spots(node)) {
                match (
                    self.content.zones[placed.zone].filter.team,
                    placed.spot.team,
                ) {
                    (TeamFilter::Allies, None) => {
                        self.doubt(spot, "zone", "is for allies, and a spot without a team has none; give the spot a `team`");
                    }
                    (TeamFilter::Any, Some(_)) if !self.is_used_by_game(id) => {
                        let otherwise = unless_the_game("reads it", "map");
                        self.doubt(spot, "team", &format!("does nothing, since the zone takes any team; give the zone `team = \"allies\"` or `\"enemies\"`, or {otherwise}"));
                    }
                    _ => {}
                }
            }
        }
    }
}

/// The nodes of a map's zones, in the order of [`Map::zones`](crate::Map::zones).
pub(super) fn zone_spots(map: &Node) -> impl Iterator<Item = &Node> {
    items(map, "pickups").iter().chain(items(map, "zones"))
}
