//! Bots. The server's own and a client's think alike, and press the same buttons as a person.

use bevy::prelude::*;
use bevy_gasworks::gasworks::ai::{Journey, Navigator};
use bevy_gasworks::prelude::*;
use fastrand::Rng;
use gasworks_shell::matches::{Skill, get_ready};

use super::senses::{Me, Senses};
use super::tactics::Gun;

/// Seconds between two decisions. It steers and aims on every tick.
const THINK_EVERY: f32 = 0.25;

/// Nearer to its enemy than this, it sidesteps instead of going about its errand.
const CLOSE_QUARTERS: f32 = 9.0;

/// It fires once its aim is within this many degrees of where it wants it.
const ON_TARGET: f32 = 4.0;

const GRENADE_RANGE: std::ops::Range<f32> = 8.0..18.0;
const LOW_HEALTH: f32 = 60.0;

pub(super) fn plugin(app: &mut App) {
    let here = (play_here, get_ready).run_if(resource_exists::<Autopilot>);
    app.add_systems(TickInput, (play_on_server, here));
}

/// On a player whom the server plays.
#[derive(Component)]
pub struct Bot {
    random: Rng,
    skill: Skill,
    next_thought: f32,
    /// For how many seconds it has had an enemy in sight.
    alert_for: f32,
    aim_error: Vec3,
    sidestep: f32,
    errand: Option<Vec3>,
    navigator: Navigator,
}

/// Insert this resource to have a bot play the [`LocalPlayer`]. In the lobby it is always ready.
#[derive(Resource)]
pub struct Autopilot(pub Bot);

fn play_on_server(mut bots: Query<(Entity, &mut Bot, &mut ActorInput)>, senses: Senses) {
    for (player, mut bot, mut input) in &mut bots {
        bot.play(&senses, player, &mut input);
    }
}

fn play_here(
    (mut autopilot, mut input): (ResMut<Autopilot>, ResMut<LocalInput>),
    player: Single<Entity, With<LocalPlayer>>,
    senses: Senses,
) {
    autopilot.0.play(&senses, *player, &mut input);
}

impl Bot {
    /// One whose whims follow from `seed`.
    pub fn new(seed: u64, skill: Skill) -> Self {
        Self {
            random: Rng::with_seed(seed),
            skill,
            next_thought: 0.0,
            alert_for: 0.0,
            aim_error: Vec3::ZERO,
            sidestep: 1.0,
            errand: None,
            navigator: Navigator::default(),
        }
    }

    fn play(&mut self, senses: &Senses, player: Entity, controls: &mut Controls) {
        let Some(me) = senses.me(player) else {
            (*controls, self.errand) = (controls.neutral(), None);
            return;
        };
        let (enemy, seconds) = (senses.nearest_enemy_in_sight(&me), senses.clock.step_secs());
        let distance = enemy.map(|it| it.position.distance(me.eye));
        let gun = choose_gun(senses, &me, distance);
        self.alert_for = enemy.map_or(0.0, |_| self.alert_for + seconds);
        self.next_thought -= seconds;
        if self.next_thought <= 0.0 {
            self.next_thought = THINK_EVERY;
            self.think(senses, &me, (gun, distance), controls);
        }
        match enemy.filter(|_| distance < Some(CLOSE_QUARTERS)) {
            Some(enemy) => {
                let aside = (enemy.position - me.eye).cross(Vec3::Y).normalize_or_zero();
                controls.set_movement((aside * self.sidestep).to_vector());
                self.navigator = Navigator::default();
            }
            None => self.run_errand(senses, &me, controls),
        }
        let ahead = gun
            .zip(distance)
            .map_or(0.0, |(gun, distance)| gun.lead * distance);
        let target = enemy.map(|it| it.position + it.velocity * ahead + Vec3::Y * 0.25);
        self.aim(senses, target.map(|it| it - me.eye), controls);
    }

    fn think(
        &mut self,
        senses: &Senses,
        me: &Me,
        (gun, distance): (Option<Gun<ItemId>>, Option<f32>),
        controls: &mut Controls,
    ) {
        let (ids, random) = (&senses.tactics.ids, &mut self.random);
        let error = senses.tactics.talent(self.skill).aim_error.to_radians();
        self.aim_error = Vec3::from_array([(); 3].map(|()| (random.f32() * 2.0 - 1.0) * error));
        self.sidestep *= if random.f32() < 0.3 { -1.0 } else { 1.0 };

        let is_in_hand = |item| me.state.items().any(|it| it.item == item && it.equipped);
        let other_gun = gun.map(|it| it.item).filter(|&it| !is_in_hand(it));
        let is_hurt = me.state.value(ids.health) < Some(LOW_HEALTH);
        let is_fresh = me.state.has_tag(&senses.content, ids.fresh);
        let wishes = [
            (ids.reload, distance.is_none(), 0.3),
            (
                ids.grenade,
                distance.is_some_and(|it| GRENADE_RANGE.contains(&it)),
                0.06,
            ),
            (ids.ability, is_hurt && distance.is_some(), 0.3),
            (ids.class, is_fresh && distance.is_none(), 0.1),
        ];
        let granted = wishes
            .into_iter()
            .filter(|&(_, is_apt, chance)| is_apt && random.f32() < chance);
        let selected = other_gun.and_then(|it| senses.content.item_input(it));
        for button in granted.map(|(button, ..)| button).chain(selected) {
            controls.press(button);
            controls.release(button);
        }
    }

    /// It goes to one pickup after another, and now and then to where an enemy is. That takes it all over the level.
    fn run_errand(&mut self, senses: &Senses, me: &Me, controls: &mut Controls) {
        if self.errand.is_none() {
            let places = senses
                .pickups()
                .chain(senses.enemies(me))
                .map(|it| it.position);
            self.errand = self.random.choice(places.collect::<Vec<_>>());
            self.navigator = Navigator::default();
        }
        let Some(goal) = self.errand else { return };
        let (meshes, step) = (senses.navigation.0.as_deref(), senses.clock.step());
        let journey =
            self.navigator
                .steer(&me.walker, (goal.to_vector(), 0.5), meshes, step, controls);
        if journey != Journey::Underway {
            self.errand = None;
        }
    }

    /// Without a target it looks where it goes.
    fn aim(&mut self, senses: &Senses, target: Option<Vec3>, controls: &mut Controls) {
        let (talent, aim) = (senses.tactics.talent(self.skill), controls.aim().to_vec3());
        let wanted = target.map(|it| it.normalize_or(aim) + self.aim_error);
        let wanted = wanted
            .unwrap_or(controls.movement().to_vec3())
            .normalize_or(aim);
        let most = talent.turn_rate.to_radians() * senses.clock.step_secs();
        let aim = aim.rotate_towards(wanted, most.min(aim.angle_between(wanted) * 0.3));
        controls.set_aim(aim.to_vector());
        let is_on_target = aim.angle_between(wanted) < ON_TARGET.to_radians();
        controls.set_held(
            senses.tactics.ids.fire,
            self.alert_for > talent.reaction && is_on_target,
        );
    }
}

/// With no enemy in sight, it takes the one for the longest range.
fn choose_gun(senses: &Senses, me: &Me, distance: Option<f32>) -> Option<Gun<ItemId>> {
    let suits = |gun: &Gun<ItemId>| {
        let ammo = me.state.ammo(&senses.content, gun.item);
        (gun.from..gun.to).contains(&distance.unwrap_or(100.0))
            && ammo.is_some_and(|it| it.magazine > 0.0 || it.reserve != Some(0.0))
    };
    senses.tactics.guns.iter().copied().find(suits)
}
