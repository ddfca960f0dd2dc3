//! Buttons and text fields, worked by mouse, keyboard or gamepad.

use std::collections::VecDeque;

use bevy::ecs::system::SystemParam;
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::prelude::*;
use bevy::ui::FocusPolicy;

use super::{Action, Field};
use crate::window::Preferences;
use crate::window::theme::*;

pub fn plugin(app: &mut App) {
    app.init_resource::<Focus>()
        .add_systems(Update, (click, press_keys).chain())
        .add_systems(Last, restyle);
}

/// The button that Enter presses. It is known by its action, since panels are made anew.
#[derive(Resource, Default)]
pub struct Focus(Option<Action>);

#[derive(Component, Clone, Copy, PartialEq)]
pub enum Style {
    /// What the page is for. It has the focus at first, and Enter in a field or a choice presses it.
    Primary,
    Plain,
    /// Part of another button, and left out by the arrow keys.
    Inset,
}

#[derive(Component)]
struct Caret;

pub fn frame(action: Action, style: Style, height: f32) -> impl Bundle {
    let node = Node {
        height: px(height),
        flex_shrink: 0.0,
        padding: UiRect::horizontal(px(14)),
        border_radius: BorderRadius::all(px(8)),
        ..row(10.0)
    };
    let outline = Outline::new(px(2), px(1), Color::NONE);
    (
        Button,
        action,
        style,
        node,
        BackgroundColor(style.fill()),
        outline,
    )
}

pub fn button(action: Action, style: Style, label: &str, hint: &str) -> impl Bundle {
    let (ink, faint) = match style {
        Style::Primary => (INK, INK.mix(&ACCENT, 0.3)),
        _ => (TEXT, MUTED),
    };
    let label = (stretch(), children![bold(label, 17.0, ink)]);
    (
        frame(action, style, 44.0),
        children![label, text(hint, 13.0, faint)],
    )
}

pub fn field(field: Field, label: &str, value: &str) -> impl Bundle {
    let value = match field {
        Field::Password => "\u{2022}".repeat(value.chars().count()),
        _ => value.to_owned(),
    };
    let caret = Node {
        width: px(2),
        height: px(20),
        flex_shrink: 0.0,
        margin: UiRect::left(px(2)),
        ..default()
    };
    // From the right, so that the end of a long text stays in sight.
    let entry = Node {
        justify_content: JustifyContent::End,
        align_items: AlignItems::Center,
        ..stretch()
    };
    let value = (text(value, 17.0, TEXT), TextLayout::no_wrap());
    (
        frame(Action::Edit(field), Style::Plain, 44.0),
        children![
            text(label, 14.0, MUTED),
            (entry, children![value, (caret, Caret)])
        ],
    )
}

/// Keeps clicks on a panel from reaching the game.
pub fn solid() -> impl Bundle {
    (Interaction::None, FocusPolicy::Block)
}

impl Style {
    fn fill(self) -> Color {
        match self {
            Self::Primary => ACCENT,
            Self::Plain | Self::Inset => RAISED,
        }
    }
}

fn click(
    buttons: Query<(&Interaction, &Action, &Style), Changed<Interaction>>,
    mut focus: ResMut<Focus>,
    mut commands: Commands,
) {
    for (_, &action, &style) in buttons.iter().filter(|it| *it.0 == Interaction::Pressed) {
        if style != Style::Inset {
            focus.0 = Some(action);
        }
        commands.queue(action);
    }
}

/// The buttons in reading order. Only one panel has any at a time.
#[derive(SystemParam)]
struct Buttons<'w, 's> {
    buttons: Query<'w, 's, (Entity, &'static Action, &'static Style)>,
    parents: Query<'w, 's, &'static ChildOf>,
    children: Query<'w, 's, &'static Children>,
}

impl Buttons<'_, '_> {
    fn in_order(&self) -> Vec<Action> {
        let root = self
            .buttons
            .iter()
            .next()
            .map(|it| self.parents.root_ancestor(it.0));
        let all = root
            .into_iter()
            .flat_map(|it| self.children.iter_descendants_depth_first(it));
        let buttons = all.filter_map(|entity| self.buttons.get(entity).ok());
        buttons
            .filter(|it| *it.2 != Style::Inset)
            .map(|it| *it.1)
            .collect()
    }

    fn primary(&self) -> Option<Action> {
        self.buttons
            .iter()
            .find(|it| *it.2 == Style::Primary)
            .map(|it| *it.1)
    }

    /// A page that starts with the address starts in that field.
    fn focused(&self, focus: &Focus) -> Option<Action> {
        let all = self.in_order();
        let present = |action: &Action| all.contains(action);
        let address = Some(Action::Edit(Field::Address)).filter(present);
        focus
            .0
            .filter(present)
            .or(address)
            .or(self.primary())
            .or(all.first().copied())
    }

    fn step(&self, from: Option<Action>, by: isize) -> Option<Action> {
        let all = self.in_order();
        let at = all.iter().position(|&it| Some(it) == from)? as isize;
        Some(all[(at + by).rem_euclid(all.len() as isize) as usize])
    }
}

/// The keys that a gamepad's buttons stand for.
const PAD_KEYS: [(GamepadButton, Key); 6] = [
    (GamepadButton::DPadUp, Key::ArrowUp),
    (GamepadButton::DPadDown, Key::ArrowDown),
    (GamepadButton::DPadLeft, Key::ArrowLeft),
    (GamepadButton::DPadRight, Key::ArrowRight),
    (GamepadButton::South, Key::Enter),
    (GamepadButton::Start, Key::Escape),
];

/// A key, and what it types.
type Stroke = (Key, String);

#[derive(SystemParam)]
struct Strokes<'w, 's> {
    keys: MessageReader<'w, 's, KeyboardInput>,
    pads: Query<'w, 's, &'static Gamepad>,
}

impl Strokes<'_, '_> {
    /// A held Escape or Enter counts once.
    fn read(&mut self) -> impl Iterator<Item = Stroke> {
        let counts = |it: &&KeyboardInput| {
            let is_echo = it.repeat && matches!(it.logical_key, Key::Escape | Key::Enter);
            it.state.is_pressed() && !is_echo
        };
        let typed = self.keys.read().filter(counts).map(|it| {
            let text = it.text.as_deref().unwrap_or_default();
            (it.logical_key.clone(), text.to_owned())
        });
        let on_pads = PAD_KEYS
            .into_iter()
            .filter(|(button, _)| self.pads.iter().any(|pad| pad.just_pressed(*button)));
        typed.chain(on_pads.map(|(_, key)| (key, String::new())))
    }
}

/// Keys that follow an action wait for the next frame, when its page is there.
fn press_keys(
    (mut strokes, mut waiting): (Strokes, Local<VecDeque<Stroke>>),
    buttons: Buttons,
    (mut focus, mut preferences): (ResMut<Focus>, ResMut<Preferences>),
    mut commands: Commands,
) {
    waiting.extend(strokes.read());
    while let Some((key, text)) = waiting.pop_front() {
        let focused = buttons.focused(&focus);
        let mut action = None;
        match (&key, focused) {
            (Key::Escape, _) => action = Some(Action::Back),
            (Key::Enter, Some(Action::Edit(_) | Action::Choose(..))) => action = buttons.primary(),
            (Key::Enter, _) => action = focused,
            (Key::ArrowUp, _) => focus.0 = buttons.step(focused, -1),
            (Key::ArrowDown | Key::Tab, _) => focus.0 = buttons.step(focused, 1),
            (Key::ArrowLeft, Some(Action::Choose(it, _))) => action = Some(Action::Choose(it, -1)),
            (Key::ArrowRight, Some(Action::Choose(..))) => action = focused,
            (_, Some(Action::Edit(field))) => edit(field, &key, &text, &mut preferences),
            _ => {}
        }
        if let Some(action) = action {
            return commands.queue(action);
        }
    }
}

fn edit(field: Field, key: &Key, text: &str, preferences: &mut Preferences) {
    let value = field.of(preferences);
    if *key == Key::Backspace {
        value.pop();
    }
    let room = field
        .most_characters()
        .saturating_sub(value.chars().count());
    value.extend(text.chars().filter(|it| !it.is_control()).take(room));
}

type OnlyCarets = (With<Caret>, Without<Action>);
type Looks<'a> = (&'a mut BackgroundColor, &'a mut Outline);

fn restyle(
    mut looks: Query<(&Action, &Style, &Interaction, Looks)>,
    mut carets: Query<(Entity, &mut BackgroundColor), OnlyCarets>,
    (buttons, focus): (Buttons, Res<Focus>),
) {
    let focused = buttons.focused(&focus);
    for (&action, &style, interaction, (mut fill, mut outline)) in &mut looks {
        let light = if *interaction == Interaction::None {
            0.0
        } else {
            0.1
        };
        fill.set_if_neq(BackgroundColor(style.fill().mix(&TEXT, light)));
        let has_focus = Some(action) == focused && style != Style::Inset;
        outline.color = if has_focus { FLAME } else { Color::NONE };
    }
    for (caret, mut colour) in &mut carets {
        let mut ancestors = buttons.parents.iter_ancestors(caret);
        let field = ancestors.find_map(|it| Some(*buttons.buttons.get(it).ok()?.1));
        colour.0 = if field == focused {
            ACCENT
        } else {
            Color::NONE
        };
    }
}
