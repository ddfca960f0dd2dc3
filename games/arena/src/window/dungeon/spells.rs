//! The spell menu, where points are spent and spells are put on buttons.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::widget::{Model, SkillStatus, WatchSkills, WatchTooltip, WidgetController};
use gasworks_shell::window::menu::solid;
use gasworks_shell::window::panel::{Panel, Ui};

use super::grip::Grip;
use super::{OpenScreens, SPELL_KEYS, square};
use crate::window::Ids;
use crate::window::icons::Icons;
use crate::window::theme::*;

#[derive(Component)]
pub struct SpellMenu;

/// The skills that one kind of point pays for.
#[derive(Clone, PartialEq)]
pub struct Group {
    name: &'static str,
    points: f32,
    entries: Vec<Entry>,
}

#[derive(Clone, PartialEq)]
struct Entry {
    status: SkillStatus,
    name: String,
    icon: Handle<Image>,
    key: Option<&'static str>,
}

impl WidgetController for SpellMenu {
    type Value = [Group; 2];

    fn read(&self, model: &Model) -> Option<[Group; 2]> {
        let (world, hero) = (model.world(), model.actor()?);
        let ids = world
            .resource::<OpenScreens>()
            .spells
            .then(|| world.resource::<Ids>())?;
        let skills = WatchSkills.read(model)?;
        let entry = |&status: &SkillStatus| {
            let name = model.content().name(status.skill);
            let button = ids
                .spells()
                .into_iter()
                .position(|it| Some(it) == status.input);
            Entry {
                status,
                name: in_words(name),
                icon: world.resource::<Icons>().get(name).unwrap_or_default(),
                key: button.map(|it| SPELL_KEYS[it].1),
            }
        };
        Some(
            [
                ("Spells", ids.skill_points),
                ("Attributes", ids.attribute_points),
            ]
            .map(|(name, points)| Group {
                name,
                points: hero.value(points).unwrap_or(0.0),
                entries: skills
                    .iter()
                    .filter(|it| it.cost.is_some_and(|cost| cost.0 == points))
                    .map(entry)
                    .collect(),
            }),
        )
    }
}

impl Panel for SpellMenu {
    fn build(groups: &[Group; 2], ui: &mut Ui) {
        let sheet = Node {
            width: px(300),
            ..column(7.0)
        };
        ui.spawn((card(sheet, UiRect::all(px(14))), solid()))
            .with_children(|ui| {
                ui.spawn(bold("Skills", 22.0, TEXT));
                for Group {
                    name,
                    points,
                    entries,
                } in groups
                {
                    let left = bold(
                        format!("{points:.0} to spend"),
                        12.0,
                        if *points > 0.0 { ACCENT } else { MUTED },
                    );
                    ui.spawn((
                        row(6.0),
                        children![(stretch(), children![heading(name)]), left],
                    ));
                    entries.iter().for_each(|it| it.spawn(ui));
                }
                ui.spawn(text(
                    "Point at a spell and press 1 to 4 to move it.",
                    12.0,
                    MUTED,
                ));
            });
    }
}

impl Entry {
    fn spawn(&self, ui: &mut Ui) {
        let SkillStatus {
            skill, rank, ranks, ..
        } = self.status;
        let grip = Grip {
            tooltip: Some(WatchTooltip::Skill(skill)),
            spell: self.status.ability,
            ..default()
        };
        let (tint, ink) = if rank > 0 {
            (Color::WHITE, TEXT)
        } else {
            (MUTED, MUTED)
        };
        ui.spawn((row(8.0), grip)).with_children(|ui| {
            ui.spawn((
                square(38.0),
                ImageNode::new(self.icon.clone()).with_color(tint),
            ));
            ui.spawn((stretch(), children![bold(&self.name, 15.0, ink)]));
            if let Some(key) = self.key {
                ui.spawn(keycap(key));
            }
            ui.spawn(text(format!("{rank} / {ranks}"), 13.0, ink));
            for (sign, request, allowed) in [
                (
                    "\u{2212}",
                    ActorRequest::Refund(skill),
                    self.status.can_refund,
                ),
                ("+", ActorRequest::Learn(skill), self.status.can_learn),
            ] {
                let (fill, ink) = match (allowed, request) {
                    (Err(_), _) => (RAISED, LINE.mix(&MUTED, 0.3)),
                    (Ok(()), ActorRequest::Learn(_)) => (ACCENT, INK),
                    (Ok(()), _) => (LINE, TEXT),
                };
                let node = Node {
                    align_items: AlignItems::Center,
                    justify_content: JustifyContent::Center,
                    ..square(26.0)
                };
                ui.spawn((
                    node,
                    BackgroundColor(fill),
                    Grip {
                        on_click: Some(request),
                        ..grip
                    },
                    children![bold(sign, 17.0, ink)],
                ));
            }
        });
    }
}
