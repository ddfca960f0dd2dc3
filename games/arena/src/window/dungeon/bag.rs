//! What the hero wears and carries, and what a merchant nearby sells.

use bevy::prelude::*;
use bevy_gasworks::gasworks::ItemInstance;
use bevy_gasworks::prelude::*;
use bevy_gasworks::widget::{Model, WatchBag, WatchEquipment, WatchTooltip, WidgetController};
use gasworks_shell::window::menu::solid;
use gasworks_shell::window::panel::{Panel, Ui};

use super::grip::{Berth, Grip};
use super::{OpenScreens, badge, square};
use crate::window::Ids;
use crate::window::icons::Icons;
use crate::window::theme::*;

const CELL: f32 = 44.0;
const GAP: f32 = 5.0;
const COLUMNS: f32 = 6.0;

/// A little within the `range` of the Tinker's shop.
const SHOP_RANGE: f32 = 3.8;

#[derive(Component)]
pub struct Bag;

#[derive(Clone, PartialEq)]
pub struct Contents {
    gold: f32,
    worn: Vec<Cell>,
    carried: Vec<Cell>,
    wares: Vec<Cell>,
}

#[derive(Clone, Default, PartialEq)]
struct Cell {
    grip: Grip,
    icon: Option<Handle<Image>>,
    count: u32,
    affixes: usize,
    is_unusable: bool,
    /// Shown while it is empty.
    label: String,
}

impl WidgetController for Bag {
    type Value = Contents;

    fn read(&self, model: &Model) -> Option<Contents> {
        let (world, content) = (model.world(), model.content());
        let hero = model
            .actor()?
            .system()
            .filter(|_| world.resource::<OpenScreens>().bag)?;
        let (bag, shop) = (WatchBag.read(model)?, shop_near(model));
        let icon = |item| world.resource::<Icons>().get(content.name::<ItemId>(item));
        let cell = |held: Option<&ItemInstance>, berth| {
            let mut cell = held.map_or_else(Cell::default, |it| Cell {
                grip: grip_on(it, berth, shop.map(|it| it.id()), content),
                icon: icon(it.item),
                count: it.count,
                affixes: it.affixes.len(),
                is_unusable: !hero.meets_requirement(content, it),
                ..default()
            });
            cell.grip.takes = Some(berth);
            cell
        };
        let worn = WatchEquipment.read(model)?.into_iter().map(|it| Cell {
            label: content.name(it.slot).to_owned(),
            ..cell(it.instance.as_ref(), Berth::Slot(it.position))
        });
        let wares = shop.iter().flat_map(|shop| {
            let items = shop.archetype().map_or(&[][..], |it| content.wares(it));
            items.iter().map(|&item| Cell {
                grip: Grip {
                    tooltip: Some(WatchTooltip::Ware(item, shop.level())),
                    on_click: Some(ActorRequest::Buy {
                        shop: shop.id(),
                        item,
                        count: 1,
                    }),
                    ..default()
                },
                icon: icon(item),
                ..default()
            })
        });
        Some(Contents {
            gold: hero.value(world.resource::<Ids>().gold)?,
            worn: worn.collect(),
            carried: (0..bag.capacity)
                .map(|place| cell(bag.inventory.at(place), Berth::Bag(place)))
                .collect(),
            wares: wares.collect(),
        })
    }
}

fn shop_near<'w>(model: &Model<'w>) -> Option<ActorRef<'w>> {
    let (world, own) = (model.world(), model.body()?.position);
    let mut bodies = world.try_query::<(Entity, &Body)>()?;
    let near = bodies
        .iter(world)
        .filter(|(_, body)| body.position.distance(own) <= SHOP_RANGE);
    let sells = |actor: &ActorRef| {
        actor
            .archetype()
            .is_some_and(|it| !model.content().wares(it).is_empty())
    };
    near.filter_map(|(entity, _)| ActorRef::of(world, entity))
        .find(sells)
}

fn grip_on(held: &ItemInstance, berth: Berth, shop: Option<ActorId>, content: &Content) -> Grip {
    let (instance, count) = (held.id, held.count);
    Grip {
        tooltip: Some(WatchTooltip::Instance(instance)),
        on_click: Some(match berth {
            Berth::Slot(_) => ActorRequest::Unequip(instance),
            Berth::Bag(_) if content.item_use(held.item).is_some() => ActorRequest::Use(instance),
            Berth::Bag(_) => ActorRequest::Equip {
                instance,
                position: None,
            },
        }),
        on_shift_click: Some(ActorRequest::Split {
            instance,
            count: count / 2,
        }),
        on_right_click: Some(shop.map_or(ActorRequest::Drop { instance, count }, |shop| {
            ActorRequest::Sell {
                shop,
                instance,
                count: 1,
            }
        })),
        holds: Some(instance),
        ..default()
    }
}

impl Panel for Bag {
    fn build(contents: &Contents, ui: &mut Ui) {
        ui.spawn((card(column(8.0), UiRect::all(px(14))), solid())).with_children(|ui| {
            let name = (stretch(), children![bold("Bag", 22.0, TEXT)]);
            ui.spawn((row(6.0), children![name, dot(10.0, POWER), bold(format!("{:.0}", contents.gold), 15.0, TEXT)]));
            for (name, cells) in [("Worn", &contents.worn), ("Carried", &contents.carried), ("For sale", &contents.wares)] {
                if !cells.is_empty() {
                    ui.spawn(heading(name));
                    let grid = Node { width: px(COLUMNS * (CELL + GAP) - GAP + 1.0), flex_wrap: FlexWrap::Wrap, row_gap: px(GAP), ..row(GAP) };
                    ui.spawn(grid).with_children(|ui| cells.iter().for_each(|it| it.spawn(ui)));
                }
            }
            let getting_rid = if contents.wares.is_empty() { "drop" } else { "sell" };
            let help = format!("Click to wear or use. Drag to move.\nRight-click to {getting_rid}. Shift-click to split.");
            ui.spawn(text(help, 12.0, MUTED));
        });
    }
}

impl Cell {
    fn spawn(&self, ui: &mut Ui) {
        let rim = match self.affixes {
            _ if self.is_unusable => DANGER,
            0 => LINE,
            affixes => rarity_colour(affixes),
        };
        let node = Node {
            align_items: AlignItems::Center,
            justify_content: JustifyContent::Center,
            ..square(CELL)
        };
        let mut cell = ui.spawn((
            node,
            self.grip,
            BackgroundColor(RAISED.mix(&PANEL, 0.5)),
            Outline::new(px(1), px(0), rim),
        ));
        match &self.icon {
            Some(icon) => cell.insert(ImageNode::new(icon.clone())),
            None => cell.with_child(text(&self.label, 10.0, MUTED)),
        };
        if self.count > 1 {
            cell.with_child(badge(self.count));
        }
    }
}
