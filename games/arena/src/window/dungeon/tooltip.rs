//! The tooltip beside the cursor. Its numbers are the library's, and this only words them.

use bevy::prelude::*;
use bevy_gasworks::gasworks::{
    AbilitySystem, Bonus, BonusSource, ModifierOp, RequestRefusal, Tooltip,
};
use bevy_gasworks::prelude::*;
use bevy_gasworks::widget::{Model, WatchTooltip, WidgetController};
use gasworks_shell::window::panel::{self, Panel, Ui};

use super::grip::{Grips, grip_that_is};
use crate::window::theme::*;

const WIDTH: f32 = 270.0;

/// From the cursor.
const GAP: f32 = 18.0;

pub fn plugin(app: &mut App) {
    app.add_plugins(panel::plugin::<Tip>)
        .add_systems(Update, follow_cursor);
}

pub fn spawn(ui: &mut Ui) {
    ui.spawn((
        Node {
            position_type: PositionType::Absolute,
            ..default()
        },
        Tip(None),
        GlobalZIndex(5),
    ));
}

#[derive(Component, PartialEq)]
struct Tip(Option<WatchTooltip>);

/// It opens toward the middle of the window.
fn follow_cursor(
    tip: Single<(&mut Tip, &mut Node)>,
    grips: Grips,
    (window, scale): (Single<&Window>, Res<UiScale>),
) {
    let (mut tip, mut node) = tip.into_inner();
    tip.set_if_neq(Tip(
        grip_that_is(Interaction::Hovered, &grips).and_then(|it| it.tooltip)
    ));
    if let Some(cursor) = window.cursor_position().filter(|_| tip.0.is_some()) {
        let (at, size) = (cursor / scale.0, window.size() / scale.0);
        let edges = |at: f32, size: f32| match at < size / 2.0 {
            true => (px(at + GAP), auto()),
            false => (auto(), px(size - at + GAP)),
        };
        ((node.left, node.right), (node.top, node.bottom)) =
            (edges(at.x, size.x), edges(at.y, size.y));
    }
}

/// The first is the title.
type Lines = Vec<(String, Color)>;

impl WidgetController for Tip {
    type Value = Lines;

    fn read(&self, model: &Model) -> Option<Lines> {
        let (subject, status) = (self.0?, self.0?.read(model)?);
        let mut page = Page {
            hero: model.actor()?.system()?,
            content: model.content(),
            lines: Vec::new(),
        };
        let (hero, content) = (page.hero, page.content);
        match subject {
            WatchTooltip::Ability(ability) => {
                page.add(in_words(content.name(ability)), TEXT);
                page.describe(&status.now?, TEXT);
            }
            WatchTooltip::Skill(skill) => {
                page.add(in_words(content.name(skill)), TEXT);
                status.now.iter().for_each(|now| page.describe(now, TEXT));
                if let Some(next) = &status.next {
                    page.add(format!("At rank {}", hero.rank(skill) + 1), ACCENT);
                    page.describe(next, MUTED);
                    page.refusal(hero.can_learn(content, skill));
                }
            }
            WatchTooltip::Instance(id) => {
                let instance = hero.inventory().get(id)?;
                page.item(
                    instance.item,
                    instance.level,
                    instance.affixes.len(),
                    &status.now?,
                );
                page.refusal(
                    hero.meets_requirement(content, instance)
                        .then_some(())
                        .ok_or(RequestRefusal::Requirement),
                );
            }
            WatchTooltip::Ware(item, level) => page.item(item, level, 0, &status.now?),
            _ => return None,
        }
        Some(page.lines)
    }
}

struct Page<'a> {
    hero: &'a AbilitySystem,
    content: &'a Content,
    lines: Lines,
}

impl Page<'_> {
    fn add(&mut self, line: String, colour: Color) {
        if !line.is_empty() {
            self.lines.push((line, colour));
        }
    }

    fn refusal(&mut self, verdict: Result<(), RequestRefusal>) {
        if let Err(why) = verdict {
            self.add(sentence(why, self.content), DANGER);
        }
    }

    fn amount(&self, &(attribute, amount): &(AttributeId, f64)) -> String {
        format!(
            "{amount:.0} {}",
            in_words(self.content.name(attribute)).to_lowercase()
        )
    }

    fn item(&mut self, item: ItemId, level: u16, affixes: usize, tooltip: &Tooltip) {
        self.add(in_words(self.content.name(item)), rarity_colour(affixes));
        if let Some(slot) = self.content.item_slot(item) {
            self.add(format!("{}, level {level}", self.content.name(slot)), MUTED);
        }
        self.describe(tooltip, TEXT);
        for price in self.hero.price(self.content, item, level) {
            self.add(format!("Price: {}", self.amount(&price)), POWER);
        }
    }

    fn describe(&mut self, tooltip: &Tooltip, colour: Color) {
        let costs = tooltip.cost.iter().map(|it| self.amount(it));
        let cooldown = tooltip
            .cooldown
            .map(|it| format!("{} s cooldown", (it.as_secs() * 10.0).round() / 10.0));
        let tags = tooltip
            .tags
            .iter()
            .map(|it| self.content.name(it).replace('.', ": "));
        self.add(
            Vec::from_iter(costs.chain(cooldown).chain(tags)).join(" \u{b7} "),
            SHIELD.mix(&colour, 0.4),
        );
        self.add(tooltip.text.clone(), colour);
        tooltip.bonuses.iter().for_each(|it| self.bonus(it, colour));
    }

    fn bonus(&mut self, bonus: &Bonus, colour: Color) {
        let name = in_words(self.content.name(bonus.attribute)).to_lowercase();
        let line = match bonus.op {
            ModifierOp::Multiply => format!("{:+.0}% {name}", (bonus.magnitude - 1.0) * 100.0),
            _ => format!("{:+.0} {name}", bonus.magnitude),
        };
        match bonus.source {
            BonusSource::Affix(_) => self.add(line, SHIELD),
            BonusSource::Set(set, pieces) => {
                let worn = self.hero.pieces_worn(self.content, set);
                let colour = if worn >= pieces.into() { HEALTH } else { MUTED };
                self.add(
                    format!(
                        "{} ({worn}/{pieces}): {line}",
                        in_words(self.content.name(set))
                    ),
                    colour,
                );
            }
            _ => self.add(line, colour),
        }
    }
}

/// A refusal as a player reads it.
pub fn sentence(refusal: RequestRefusal, content: &Content) -> String {
    let words = refusal.describe(content);
    let mut words = words
        .split(' ')
        .map(|it| in_words(it).to_lowercase())
        .collect::<Vec<_>>()
        .join(" ");
    words
        .get_mut(..1)
        .into_iter()
        .for_each(str::make_ascii_uppercase);
    words
}

impl Panel for Tip {
    fn build(lines: &Lines, ui: &mut Ui) {
        let sheet = Node {
            width: px(WIDTH),
            ..column(4.0)
        };
        ui.spawn(card(sheet, UiRect::axes(px(12), px(10))))
            .with_children(|ui| {
                for (index, (line, colour)) in lines.iter().enumerate() {
                    ui.spawn(if index == 0 {
                        bold(line, 16.0, *colour)
                    } else {
                        text(line, 13.0, *colour)
                    });
                }
            });
    }
}
