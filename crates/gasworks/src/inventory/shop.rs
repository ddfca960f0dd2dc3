//! Buying from an actor that has a `shop`, and selling to it. Only the customer changes, so it is predicted.

use super::{InstanceId, ItemInstance, NewItems, ShopDef};
use crate::content::Definitions;
use crate::formula::Scope;
use crate::number::{below, floor, is_storable, product, sum};
use crate::runtime::Operation;
use crate::space::KnownActor;
use crate::{
    AbilitySystem, ActorId, ArchetypeId, AttributeId, Cause, Content, Context, ItemId,
    RequestRefusal,
};

/// What each attribute gains, or if it is negative loses.
pub(crate) type Payment = Vec<(AttributeId, f64)>;

impl Content {
    /// What an archetype's shop sells.
    pub fn wares(&self, archetype: ArchetypeId) -> &[ItemId] {
        let shop = self
            .0
            .archetypes
            .get(archetype)
            .and_then(|it| it.shop.as_ref());
        shop.map_or(&[], |shop| &shop.sells)
    }
}

impl AbilitySystem {
    /// What one of an item costs this actor at a level. A shop sells at its own.
    pub fn price(&self, content: &Content, item: ItemId, level: u16) -> Vec<(AttributeId, f64)> {
        content
            .item_stack(item)
            .map_or(Vec::new(), |_| self.price_in(&content.0, item, level))
    }

    fn price_in(&self, content: &Definitions, item: ItemId, level: u16) -> Payment {
        let scope = Scope::new(level.into(), Cause::default());
        let amounts = content.bag_item(item).price.iter();
        amounts
            .map(|(attribute, amount)| {
                (
                    *attribute,
                    Context::alone(content, self, &scope)
                        .evaluate(amount)
                        .max(0.0),
                )
            })
            .collect()
    }

    /// Whether each base can change by just that much, so that nothing is made or lost at a bound.
    pub(crate) fn check_payment(
        &self,
        content: &Definitions,
        payment: &[(AttributeId, f64)],
    ) -> Result<(), RequestRefusal> {
        payment.iter().try_for_each(|&(attribute, change)| {
            let def = &content.attributes[attribute];
            let base = self
                .base_f64(attribute)
                .filter(|_| def.formula.is_none() && !def.meta && !def.per_actor);
            let (after, bounds) = (
                base.map(|base| sum(base, change)),
                self.bounds(content, def),
            );
            match after.filter(|&it| is_storable(it)) {
                Some(after) if change > 0.0 && below(bounds.max, after) => {
                    Err(RequestRefusal::TooMuch(attribute))
                }
                Some(after) if change >= 0.0 || !below(after, bounds.min.max(0.0)) => Ok(()),
                None if change > 0.0 => Err(RequestRefusal::TooMuch(attribute)),
                _ => Err(RequestRefusal::Cost(attribute)),
            }
        })
    }
}

impl<'a> Operation<'a> {
    /// For a payment that has been checked.
    pub(crate) fn pay(&mut self, payment: &[(AttributeId, f64)]) {
        for &(attribute, change) in payment {
            let base = sum(self.actor.base_f64(attribute).unwrap_or(0.0), change);
            self.set_base(attribute, base)
                .unwrap_or_else(|error| self.fault(error));
        }
    }

    /// The shop and its level, if its keeper is near.
    fn shop_of(&self, keeper: ActorId) -> Result<(&'a ShopDef, u16), RequestRefusal> {
        let (content, known) = (self.content, KnownActor::find(self.host, keeper));
        let known = known
            .filter(|it| !it.is_dead())
            .ok_or(RequestRefusal::OutOfReach)?;
        let shop = known
            .archetype()
            .and_then(|it| content.archetypes[it].shop.as_deref());
        let shop = shop.ok_or(RequestRefusal::NotOffered)?;
        let places = self
            .position_of(self.actor.id)
            .zip(self.position_of(keeper));
        match places.filter(|_| self.actor.has_avatar()) {
            Some((own, its)) if own.distance(its) <= shop.range => Ok((shop, known.level())),
            _ => Err(RequestRefusal::OutOfReach),
        }
    }

    pub(crate) fn buy(
        &mut self,
        keeper: ActorId,
        ware: ItemId,
        count: u32,
    ) -> Result<(), RequestRefusal> {
        let (content, capacity, (shop, level)) =
            (self.content, self.capacity(), self.shop_of(keeper)?);
        if !shop.sells.contains(&ware) {
            return Err(RequestRefusal::NotOffered);
        }
        if !(1..=content.bag_item(ware).stack).contains(&count) {
            return Err(RequestRefusal::BadCount);
        }
        let mut payment = self.actor.price_in(content, ware, level);
        payment
            .iter_mut()
            .for_each(|(_, amount)| *amount = -product(*amount, count.into()));
        self.actor.check_payment(content, &payment)?;
        let bought = NewItems::new(ware)
            .with_level(level)
            .with_count(count)
            .with_id(self.new_instance_id());
        self.actor
            .edit_inventory(|it| it.add_all(content, capacity, bought))?;
        self.pay(&payment);
        Ok(())
    }

    pub(crate) fn sell(
        &mut self,
        keeper: ActorId,
        id: InstanceId,
        count: u32,
    ) -> Result<(), RequestRefusal> {
        let (shop, _) = self.shop_of(keeper)?;
        let &ItemInstance { item, level, .. } = self
            .actor
            .inventory()
            .get(id)
            .ok_or(RequestRefusal::NoSuchItem)?;
        let mut payment = self.actor.price_in(self.content, item, level);
        if payment.is_empty() || shop.buys_at == 0.0 {
            return Err(RequestRefusal::NotOffered);
        }
        payment.iter_mut().for_each(|(_, amount)| {
            *amount = floor(product(product(*amount, shop.buys_at), count.into()))
        });
        self.actor.check_payment(self.content, &payment)?;
        self.remove_items(id, count)?;
        self.pay(&payment);
        Ok(())
    }
}
