//! Widget controllers: they read the game for a widget, which never touches the game itself.
//!
//! Put a controller on any entity. The entity gets a [`Reading`] at once, and a [`ReadingChanged`]
//! event for the first value and for each change.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_gasworks::prelude::*;
//! use bevy_gasworks::widget::{ReadingChanged, WatchAttribute};
//!
//! fn spawn_hud(content: Res<GameContent>, mut commands: Commands) -> Result {
//!     commands
//!         .spawn(WatchAttribute(content.find("Health")?))
//!         .observe(|health: On<ReadingChanged<WatchAttribute>>| println!("{:?}", health.value));
//!     Ok(())
//! }
//! ```
//!
//! Controllers read between ticks, never during a replay, and find their [`Subject`] anew each time.
//! So they show no state that a rollback passes through, and outlive respawn and travel.

mod actor;
mod inventory;
mod model;
mod progression;
mod reload;
mod state;
mod tooltip;
mod weapons;

use std::marker::PhantomData;

use bevy::prelude::*;

pub use actor::{
    AbilityStatus, EffectStatus, MontageStatus, Ratio, WatchAbility, WatchAttribute, WatchEffects,
    WatchMontage, WatchRatio, WatchTag,
};
pub use inventory::{BagStatus, SlotStatus, WatchBag, WatchEquipment};
pub use model::{Model, Subject};
pub use progression::{LevelStatus, SkillStatus, WatchLevel, WatchSkills};
pub use state::{MatchStatus, WatchComponent, WatchMatch, WatchResource};
pub use tooltip::{TooltipStatus, WatchTooltip};
pub use weapons::{WatchWeapons, WeaponStatus};

use super::first_person::FirstPersonSystems;
use crate::base::clock::TickSystems;
use crate::framework::systems::GameModeSystems;
use crate::simulation::publish::PublishEvents;
pub(super) use model::lineage;

pub(crate) fn plugin(app: &mut App) {
    let after_ticks = WidgetSystems
        .after(TickSystems)
        .after(GameModeSystems::Present)
        .after(FirstPersonSystems);
    app.add_plugins(reload::plugin)
        .configure_sets(
            RunFixedMainLoop,
            after_ticks.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
        )
        .configure_sets(PostUpdate, WidgetSystems.after(PublishEvents))
        .add_widget_controller::<WatchAttribute>()
        .add_widget_controller::<WatchRatio>()
        .add_widget_controller::<WatchTag>()
        .add_widget_controller::<WatchAbility>()
        .add_widget_controller::<WatchEffects>()
        .add_widget_controller::<WatchMatch>()
        .add_widget_controller::<WatchWeapons>()
        .add_widget_controller::<WatchBag>()
        .add_widget_controller::<WatchEquipment>()
        .add_widget_controller::<WatchLevel>()
        .add_widget_controller::<WatchSkills>()
        .add_widget_controller::<WatchTooltip>()
        .add_widget_controller::<WatchMontage>();
}

/// The systems that bring each [`Reading`] up to date: once before `Update`, and once in `PostUpdate`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WidgetSystems;

/// Turns the game's state into the value that a widget shows.
///
/// Register a game's own with [`add_widget_controller`](WidgetAppExt::add_widget_controller).
pub trait WidgetController: Component {
    /// What the widget is given. It hears of a new one only if that is unequal to the last.
    type Value: Clone + PartialEq + Send + Sync + 'static;

    /// The value now, or `None` while there is nothing to show.
    fn read(&self, model: &Model) -> Option<Self::Value>;
}

/// The latest value of the controller `C`. It counts as changed only when the value does.
///
/// An entity with `C` has one. Give a descendant [`Reading::inherited`] to share the controller.
#[derive(Component)]
pub struct Reading<C: WidgetController> {
    value: Option<C::Value>,
    announced: bool,
}

impl<C: WidgetController> Reading<C> {
    /// Reads through the `C` of the nearest ancestor that has one.
    pub fn inherited() -> Self {
        Self {
            value: None,
            announced: false,
        }
    }

    /// The value, unless the subject is absent or this machine may not know.
    pub fn get(&self) -> Option<&C::Value> {
        self.value.as_ref()
    }
}

/// A widget's first value, or a new one.
#[derive(EntityEvent)]
#[non_exhaustive]
pub struct ReadingChanged<C: WidgetController> {
    /// The widget.
    pub entity: Entity,
    /// As [`Reading::get`].
    pub value: Option<C::Value>,
}

/// Adds a game's own controllers.
pub trait WidgetAppExt {
    /// Makes `C` work. Call it before any is spawned; a second call changes nothing.
    fn add_widget_controller<C: WidgetController>(&mut self) -> &mut Self;
}

impl WidgetAppExt for App {
    fn add_widget_controller<C: WidgetController>(&mut self) -> &mut Self {
        if !self.is_plugin_added::<ControllerPlugin<C>>() {
            self.add_plugins(ControllerPlugin::<C>(PhantomData));
        }
        self
    }
}

struct ControllerPlugin<C>(PhantomData<C>);

impl<C: WidgetController> Plugin for ControllerPlugin<C> {
    fn build(&self, app: &mut App) {
        app.register_required_components_with::<C, _>(Reading::<C>::inherited)
            .add_observer(read_at_once::<C>)
            .add_systems(RunFixedMainLoop, refresh::<C>.in_set(WidgetSystems))
            .add_systems(PostUpdate, refresh::<C>.in_set(WidgetSystems));
    }
}

fn read<C: WidgetController>(world: &World, widget: Entity) -> Option<C::Value> {
    let controller = lineage(world, widget).find_map(|entity| world.get::<C>(entity))?;
    controller.read(&Model::new(world, widget))
}

/// The event waits for [`refresh`], since the widget's observers are attached after it is spawned.
fn read_at_once<C: WidgetController>(add: On<Add, Reading<C>>, mut commands: Commands) {
    let widget = add.entity;
    commands.queue(move |world: &mut World| {
        let value = read::<C>(world, widget);
        if let Some(mut reading) = world.get_mut::<Reading<C>>(widget) {
            reading.value = value;
        }
    });
}

fn refresh<C: WidgetController>(
    world: &mut World,
    widgets: &mut QueryState<(Entity, &Reading<C>)>,
) {
    let changed = |(widget, old): (Entity, &Reading<C>)| {
        let value = read::<C>(world, widget);
        (!old.announced || old.value != value).then_some((widget, value))
    };
    let changes: Vec<_> = widgets.iter(world).filter_map(changed).collect();
    for (entity, value) in changes {
        // An earlier widget's observer may have despawned this one.
        if let Some(mut reading) = world.get_mut::<Reading<C>>(entity) {
            (reading.value, reading.announced) = (value.clone(), true);
            world.trigger(ReadingChanged::<C> { entity, value });
            world.flush();
        }
    }
}
