//! The entries of a timeline that do something.

use gasworks::grammar::Key;
use gasworks::{Hit, Span, Tag, Vector};
use gasworks_net::testing::ControlChange;

use super::values::{
    Node, Read, Table, count, entries, flag, float, list, number, read_table, text, vector,
};
use super::{Names, setting};
use crate::scenario::keys::commands::{
    AdjustCooldownKey, ApplyKey, ChangeKey, DieKey, GrantKey, HitKey, MakeSpecKey, MessageKey,
    NamingChangeKey, PlaceKey, RecipeKey, RemoveKey, WithHitKey, WorldCommandKey, WriteBaseKey,
};
use crate::scenario::{Change, Command, Message, Mistake, Recipe, Role, SpecSource};

/// The command of an entry, if it has one.
pub(super) fn read(names: Names, table: &mut Table) -> Read<Option<Command>> {
    if let Some((key, node)) = table.first_of() {
        return world_command(names, table, key, node).map(Some);
    }
    let change = change(names, table, None)?;
    Ok(change.map(|(role, change)| Command::Change(role, change)))
}

/// The keys that each make an entry a command.
pub(super) fn leading_keys() -> Vec<&'static str> {
    [WorldCommandKey::names(), change_keys()].concat()
}

fn change_keys() -> Vec<&'static str> {
    [ChangeKey::names(), NamingChangeKey::names()].concat()
}

/// `node` is the value of `key`.
fn world_command(
    names: Names,
    table: &mut Table,
    key: WorldCommandKey,
    node: &Node,
) -> Read<Command> {
    Ok(match key {
        WorldCommandKey::Together => {
            let role = names.subject(table, None)?;
            Command::Together(role, list(node, |node| part(names, node, role))?)
        }
        WorldCommandKey::MakeSpec => {
            let effect = table.need(MakeSpecKey::Effect, Read::Ok)?;
            let source = table.need(MakeSpecKey::From, |node| names.role(node))?;
            Command::MakeSpec(text(node)?.into(), recipe(names, table, effect, source)?)
        }
        WorldCommandKey::Place => {
            Command::Place(names.role(node)?, table.need(PlaceKey::Position, vector)?)
        }
        WorldCommandKey::Despawn => Command::Despawn(names.role(node)?),
    })
}

/// One of the commands in a `together`.
fn part(names: Names, node: &Node, role: Role) -> Read<Change> {
    read_table(node, |table| match change(names, table, Some(role))? {
        Some((changed, change)) if changed == role => Ok(change),
        Some(_) => Err(Mistake::new(
            node.span(),
            format!(
                "one operation changes one actor, and this one changes `{}`",
                names.name(role)
            ),
        )),
        None => {
            let needed = "a command on one actor, such as `apply` or `remove`";
            Err(table.missing(&change_keys(), needed))
        }
    })
}

/// The command on one actor that a table has, if it has one.
fn change(names: Names, table: &mut Table, implied: Option<Role>) -> Read<Option<(Role, Change)>> {
    if let Some((key, node)) = table.first_of() {
        let role = names.subject(table, implied)?;
        return Ok(Some((role, change_of(role, names, table, key, node)?)));
    }
    let Some((key, node)) = table.first_of() else {
        return Ok(None);
    };
    Ok(Some(match key {
        NamingChangeKey::Die => {
            let role = names.role(node)?;
            let killer = table.get(DieKey::From, |node| names.role(node))?;
            (role, Change::Die { killer })
        }
        NamingChangeKey::Respawn => (names.role(node)?, Change::Respawn),
        NamingChangeKey::Travel => (names.role(node)?, Change::Travel),
        NamingChangeKey::Init => {
            let (role, attribute) = names.attribute_at(node)?;
            let base = table.need(WriteBaseKey::To, number)?;
            (role, Change::Init(attribute, base))
        }
        NamingChangeKey::Set => {
            let (role, attribute) = names.attribute_at(node)?;
            let base = table.need(WriteBaseKey::To, number)?;
            (role, Change::Set(attribute, base))
        }
    }))
}

fn change_of(
    role: Role,
    names: Names,
    table: &mut Table,
    key: ChangeKey,
    node: &Node,
) -> Read<Change> {
    Ok(match key {
        ChangeKey::Apply => {
            let source = table
                .get(ApplyKey::From, |node| names.role(node))?
                .unwrap_or(role);
            Change::Apply(SpecSource::Fresh(recipe(names, table, node, source)?))
        }
        ChangeKey::ApplySpec => Change::Apply(SpecSource::Kept(text(node)?.into())),
        ChangeKey::Remove => Change::Remove {
            effect: names.find(node)?,
            stacks: table.get(RemoveKey::Stacks, count)?,
        },
        ChangeKey::RemoveTagged => Change::RemoveTagged(names.find(node)?),
        ChangeKey::AddTag => Change::AddTag(names.find(node)?),
        ChangeKey::RemoveTag => Change::RemoveTag(names.find(node)?),
        ChangeKey::Grant => Change::Grant {
            ability: names.find(node)?,
            level: table.or_default(GrantKey::Level, number)?,
            input: table.get(GrantKey::Input, |node| names.find(node))?,
        },
        ChangeKey::Revoke => Change::Revoke(names.find(node)?),
        ChangeKey::Activate => Change::Activate(
            names.find(node)?,
            Some(message(names, table)?).filter(|message| *message != Message::default()),
        ),
        ChangeKey::ActivateTagged => Change::ActivateTagged(names.find(node)?),
        ChangeKey::Cancel => Change::Cancel(names.find(node)?),
        ChangeKey::End => Change::End(names.find(node)?),
        ChangeKey::AdjustCooldown => Change::AdjustCooldown(
            names.find(node)?,
            Span::from_secs(table.need(AdjustCooldownKey::Seconds, number)?),
        ),
        ChangeKey::Send => Change::Send(names.find(node)?, message(names, table)?),
        ChangeKey::Press => Change::Control(ControlChange::Press(names.find(node)?)),
        ChangeKey::Release => Change::Control(ControlChange::Release(names.find(node)?)),
        ChangeKey::Aim => Change::Control(ControlChange::Aim(vector(node)?)),
        ChangeKey::Steer => Change::Control(ControlChange::Steer(vector(node)?)),
        ChangeKey::Click => Change::Click(match node.get_ref().as_bool() {
            Some(false) => None,
            _ => Some(names.role(node)?),
        }),
        ChangeKey::Give => Change::Give(names.find(node)?),
        ChangeKey::Take => Change::Take(names.find(node)?),
        ChangeKey::Equip => Change::Equip(names.find(node)?),
        ChangeKey::Stow => Change::Stow(names.find(node)?),
        ChangeKey::SetLevel => Change::SetLevel(count(node)?),
        ChangeKey::SetTeam => Change::SetTeam(setting::team(node)?),
        ChangeKey::SetAvatar => Change::SetAvatar(flag(node)?),
    })
}

fn recipe(names: Names, table: &mut Table, effect: &Node, source: Role) -> Read<Recipe> {
    Ok(Recipe {
        effect: names.find(effect)?,
        source,
        level: table.or_default(RecipeKey::Level, number)?,
        caller_values: table
            .get(RecipeKey::Set, |node| caller_values(names, node))?
            .unwrap_or_default(),
        hit: table.get(WithHitKey::Hit, |node| hit(names, node))?,
    })
}

fn caller_values(names: Names, node: &Node) -> Read<Vec<(Tag, f64)>> {
    let mut values = Vec::new();
    for (key, value) in entries(node)? {
        if value.get_ref().is_table() {
            return Err(Mistake::new(
                key.span(),
                "a tag with dots needs quotes, as in `\"Data.Damage\" = 10`",
            ));
        }
        values.push((
            names
                .content
                .find(key.get_ref())
                .map_err(|unknown| Mistake::new(key.span(), unknown))?,
            number(value)?,
        ));
    }
    Ok(values)
}

fn hit(names: Names, node: &Node) -> Read<Hit> {
    read_table(node, |table| {
        let (point, normal) = (
            table.get(HitKey::Point, vector)?.unwrap_or(Vector::ZERO),
            table.get(HitKey::Normal, vector)?.unwrap_or(Vector::UP),
        );
        let hit = Hit::new(
            point,
            normal,
            table.get(HitKey::Distance, float)?.unwrap_or(0.0),
        );
        Ok(table
            .get(HitKey::Zone, |node| names.find(node))?
            .into_iter()
            .fold(hit, Hit::in_zone))
    })
}

fn message(names: Names, table: &mut Table) -> Read<Message> {
    Ok(Message {
        instigator: table.get(MessageKey::From, |node| names.role(node))?,
        target: table.get(MessageKey::Target, |node| names.role(node))?,
        magnitude: table.get(MessageKey::Magnitude, number)?,
        tags: table
            .get(MessageKey::Tags, |node| list(node, |tag| names.find(tag)))?
            .unwrap_or_default(),
        hit: table.get(WithHitKey::Hit, |node| hit(names, node))?,
    })
}
