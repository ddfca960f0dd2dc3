//! The main menu's pages.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::widget::{Model, WidgetController};

use super::buttons::Style::{Plain, Primary};
use super::buttons::{button, field, frame};
use super::{Action, Field, IN_BROWSER, Menu};
use crate::window::panel::{Panel, Ui};
use crate::window::theme::*;
use crate::window::{Brand, Preferences};

/// The nearest games; more would not fit the window.
pub const MOST_FOUND: usize = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Page {
    #[default]
    Home,
    Host,
    Browse,
    Join,
    /// Shown in place of any other, on the way to a server or a map.
    Travelling,
}

#[derive(Component)]
pub struct MainMenu;

#[derive(Clone, PartialEq)]
pub struct Shown {
    page: Page,
    brand: Brand,
    notice: Option<String>,
    preferences: Preferences,
    found: Option<Vec<Listing>>,
}

#[derive(Clone, PartialEq)]
struct Listing {
    name: String,
    details: String,
    players: String,
    ping: String,
    joinable: bool,
}

impl Listing {
    fn of(session: &FoundSession) -> Self {
        let remark = match session {
            it if !it.is_compatible() => " \u{b7} another version",
            it if it.free_slots() == 0 => " \u{b7} full",
            it if it.has_password() => " \u{b7} password",
            _ => "",
        };
        let (mode, map) = (in_words(session.mode()), session.map());
        Self {
            name: session.name().into(),
            details: match mode == map {
                true => format!("In the lobby{remark}"),
                false => format!("{mode} on {map}{remark}"),
            },
            players: format!("{}/{}", session.players(), session.max_players()),
            ping: session
                .ping()
                .map_or(String::new(), |it| format!("{} ms", it.as_millis())),
            joinable: session.is_joinable(),
        }
    }
}

impl WidgetController for MainMenu {
    type Value = Shown;

    fn read(&self, model: &Model) -> Option<Shown> {
        let (menu, here): (&Menu, &Whereabouts) =
            (model.world().resource(), model.world().resource());
        let page = match here.is_travelling() {
            true => Page::Travelling,
            false => here.is_in_menu().then_some(menu.page)?,
        };
        Some(Shown {
            page,
            brand: *model.world().resource(),
            notice: menu.notice.clone(),
            preferences: model.world().resource::<Preferences>().clone(),
            found: menu
                .found
                .as_ref()
                .map(|all| all.iter().map(Listing::of).collect()),
        })
    }
}

impl Panel for MainMenu {
    fn build(shown: &Shown, ui: &mut Ui) {
        let sheet = Node {
            width: px(420),
            height: px(600),
            margin: UiRect::left(px(90)),
            ..column(9.0)
        };
        ui.spawn(scrim());
        ui.spawn(sheet).with_children(|ui| {
            match shown.page {
                Page::Home => home(shown, ui),
                Page::Host => host(&shown.preferences, ui),
                Page::Browse => browse(shown, ui),
                Page::Join => join(&shown.preferences, ui),
                Page::Travelling => {
                    ui.spawn(title("One moment", 44.0, "On the way to the game."));
                    ui.spawn(button(Action::Back, Plain, "Cancel", "Esc"));
                }
            }
            if let Some(notice) = &shown.notice {
                ui.spawn(text(notice, 15.0, DANGER.mix(&TEXT, 0.2)));
            }
        });
        if shown.page == Page::Home {
            ui.spawn(pinned(AlignItems::End, JustifyContent::End))
                .with_children(|ui| keys(&shown.brand, ui));
        }
    }
}

/// Darkens whatever a game shows behind the words. Bevy at times draws a gradient over the buttons, so it is flat.
fn scrim() -> impl Bundle {
    let node = Node {
        position_type: PositionType::Absolute,
        left: px(0),
        top: px(0),
        width: px(600),
        height: percent(100),
        ..default()
    };
    (node, BackgroundColor(INK.with_alpha(0.92)))
}

fn title(words: &str, size: f32, subtitle: &str) -> impl Bundle {
    let node = Node {
        margin: UiRect::bottom(px(18)),
        ..column(0.0)
    };
    let brand = (
        bold("GASWORKS", 16.0, ACCENT),
        bevy::text::LetterSpacing::Px(5.0),
    );
    (
        node,
        children![brand, bold(words, size, TEXT), text(subtitle, 16.0, MUTED)],
    )
}

fn home(
    Shown {
        brand, preferences, ..
    }: &Shown,
    ui: &mut Ui,
) {
    ui.spawn(title(brand.title, 92.0, brand.tagline));
    ui.spawn(button(Action::Solo, Primary, "Play solo", "against bots"));
    if !IN_BROWSER {
        ui.spawn(button(Action::Open(Page::Host), Plain, "Host a game", ""));
        let find = Action::Open(Page::Browse);
        ui.spawn(button(find, Plain, "Find a game", "on this network"));
    }
    if !IN_BROWSER || preferences.certificates.is_some() {
        let join = Action::Open(Page::Join);
        ui.spawn(button(join, Plain, "Join by address", ""));
    }
    ui.spawn(field(Field::Name, "Your name", &preferences.name));
    if !IN_BROWSER {
        ui.spawn(button(Action::Quit, Plain, "Quit", ""));
    }
}

fn keys(brand: &Brand, ui: &mut Ui) {
    let sheet = Node {
        width: px(240),
        margin: UiRect::all(px(24)),
        ..column(7.0)
    };
    ui.spawn(card(sheet, UiRect::all(px(16))))
        .with_children(|ui| {
            ui.spawn(heading("Controls"));
            for &(meaning, key) in brand.controls {
                let meaning = (stretch(), children![text(meaning, 14.0, TEXT)]);
                ui.spawn((row(8.0), children![meaning, keycap(key)]));
            }
        });
}

fn host(preferences: &Preferences, ui: &mut Ui) {
    let listed = if preferences.listed { "yes" } else { "no" };
    ui.spawn(title(
        "Host a game",
        44.0,
        "Anyone who can reach the address may join.",
    ));
    ui.spawn(field(Field::Bind, "Listen on", &preferences.bind));
    ui.spawn(field(
        Field::Password,
        "Password, if any",
        &preferences.password,
    ));
    let label = (
        stretch(),
        children![text("Others can find it", 14.0, MUTED)],
    );
    ui.spawn((
        frame(Action::ToggleListing, Plain, 44.0),
        children![label, text(listed, 17.0, TEXT)],
    ));
    ui.spawn(button(Action::Host, Primary, "Open the lobby", ""));
    ui.spawn(button(Action::Back, Plain, "Back", "Esc"));
}

fn join(preferences: &Preferences, ui: &mut Ui) {
    ui.spawn(title(
        "Join a game",
        44.0,
        "Give its host and port, such as 192.168.1.20:7777.",
    ));
    ui.spawn(field(Field::Address, "Address", &preferences.address));
    ui.spawn(field(
        Field::Password,
        "Password, if any",
        &preferences.password,
    ));
    ui.spawn(button(Action::Join, Primary, "Join", ""));
    ui.spawn(button(Action::Back, Plain, "Back", "Esc"));
}

fn browse(shown: &Shown, ui: &mut Ui) {
    let status = match shown.found.as_deref() {
        None => "Searching this network\u{2026}",
        Some([]) => "Nobody on this network is hosting.",
        Some(_) => "The nearest come first.",
    };
    ui.spawn(title("Find a game", 44.0, status));
    for (index, listing) in shown.found.iter().flatten().enumerate() {
        let ink = if listing.joinable { TEXT } else { MUTED };
        let about = Node {
            flex_direction: FlexDirection::Column,
            ..stretch()
        };
        let name = (bold(&listing.name, 16.0, ink), TextLayout::no_wrap());
        let details = (text(&listing.details, 12.0, MUTED), TextLayout::no_wrap());
        ui.spawn((
            frame(Action::JoinFound(index), Plain, 50.0),
            children![
                (about, children![name, details]),
                bold(&listing.players, 15.0, ink),
                text(&listing.ping, 13.0, MUTED),
            ],
        ));
    }
    ui.spawn(button(
        Action::Open(Page::Browse),
        Plain,
        "Search again",
        "",
    ));
    ui.spawn(field(
        Field::Password,
        "Password, if any",
        &shown.preferences.password,
    ));
    ui.spawn(button(Action::Back, Plain, "Back", "Esc"));
}
