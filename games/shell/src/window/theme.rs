//! Colours and type.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;

pub const fn hex(rgb: u32) -> Color {
    Color::srgb_u8((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

pub const INK: Color = hex(0x0c1018);

pub const PANEL: Color = hex(0x0d121b);
pub const RAISED: Color = hex(0x1c2534);
pub const LINE: Color = hex(0x2e3a4e);
pub const TEXT: Color = hex(0xeef2f8);
pub const MUTED: Color = hex(0x8e9bb0);
pub const ACCENT: Color = hex(0xffb547);

pub const HEALTH: Color = hex(0x3dbb6c);
pub const DANGER: Color = hex(0xff5a5f);
pub const FLAME: Color = hex(0xffd666);

pub const OWN: Color = hex(0x45e3d0);
pub const MONSTER: Color = hex(0x86b04a);
const COPPER: Color = hex(0xff8f52);
const STEAM: Color = hex(0x62bcff);
const RIVALS: [Color; 7] = [
    hex(0xff6b81),
    hex(0xffb02e),
    hex(0xa98bff),
    hex(0x5fa8ff),
    hex(0xf578dc),
    hex(0xd4e157),
    hex(0xff8f52),
];

pub fn team_colour(team: Team) -> Color {
    match team {
        Team(1) => COPPER,
        Team(2) => STEAM,
        _ => MONSTER,
    }
}

/// A team's colour, or else one that tells the local player from each rival.
pub fn player_colour(player: &PlayerState, is_local: bool) -> Color {
    match player.team() {
        Some(team) => team_colour(team),
        None if is_local => OWN,
        None => RIVALS[player.id().number() as usize % RIVALS.len()],
    }
}

/// In place of Bevy's own font, which has only ASCII.
pub fn install_font(mut fonts: ResMut<Assets<Font>>) -> Result {
    let font = Font::from_bytes(damascene_fonts_inter::INTER_VARIABLE.to_vec());
    Ok(fonts.insert(AssetId::default(), font)?)
}

type Words = (Text, TextFont, TextColor);

pub fn text(words: impl Into<String>, size: f32, colour: Color) -> Words {
    styled(words.into(), size, colour, FontWeight::MEDIUM)
}

pub fn bold(words: impl Into<String>, size: f32, colour: Color) -> Words {
    styled(words.into(), size, colour, FontWeight::BOLD)
}

/// Small capitals over a group.
pub fn heading(words: &str) -> impl Bundle + use<> {
    let spacing = bevy::text::LetterSpacing::Px(1.2);
    (bold(words.to_uppercase(), 11.0, MUTED), spacing)
}

fn styled(words: String, size: f32, colour: Color, weight: FontWeight) -> Words {
    let font = TextFont::from_font_size(size).with_font_weight(weight);
    (Text(words), font, TextColor(colour))
}

pub fn shadow() -> TextShadow {
    TextShadow {
        offset: Vec2::new(0.0, 1.5),
        color: INK,
    }
}

pub fn row(gap: f32) -> Node {
    Node {
        align_items: AlignItems::Center,
        column_gap: px(gap),
        ..default()
    }
}

pub fn column(gap: f32) -> Node {
    Node {
        flex_direction: FlexDirection::Column,
        row_gap: px(gap),
        ..default()
    }
}

/// Takes up the room that is left in a row, and cuts off what does not fit.
pub fn stretch() -> Node {
    Node {
        flex_grow: 1.0,
        flex_basis: px(0),
        min_width: px(0),
        overflow: Overflow::clip_x(),
        ..default()
    }
}

/// Covers the window, with its children in a column at one edge, corner or the middle.
pub fn pinned(across: AlignItems, down: JustifyContent) -> Node {
    Node {
        position_type: PositionType::Absolute,
        width: percent(100),
        height: percent(100),
        padding: UiRect::all(px(16)),
        align_items: across,
        justify_content: down,
        ..column(8.0)
    }
}

/// A dark, rounded box.
pub fn card(node: Node, padding: UiRect) -> impl Bundle {
    let node = Node {
        padding,
        border: UiRect::all(px(1)),
        border_radius: BorderRadius::all(px(10)),
        ..node
    };
    (node, BackgroundColor(PANEL), BorderColor::all(LINE))
}

pub fn dot(size: f32, colour: Color) -> impl Bundle {
    let node = Node {
        width: px(size),
        height: px(size),
        flex_shrink: 0.0,
        border_radius: BorderRadius::MAX,
        ..default()
    };
    (node, BackgroundColor(colour))
}

/// A key's name, drawn as a key.
pub fn keycap(name: &str) -> impl Bundle {
    let node = Node {
        padding: UiRect::axes(px(6), px(1)),
        border: UiRect::all(px(1)),
        border_radius: BorderRadius::all(px(4)),
        ..default()
    };
    let colours = (BackgroundColor(RAISED), BorderColor::all(LINE));
    (node, colours, children![bold(name, 11.0, TEXT)])
}

/// `Control point` for `ControlPoint`.
pub fn in_words(name: &str) -> String {
    let letter = |(index, letter): (usize, char)| match index > 0 && letter.is_uppercase() {
        true => format!(" {}", letter.to_lowercase()),
        false => letter.to_string(),
    };
    name.char_indices().map(letter).collect()
}
