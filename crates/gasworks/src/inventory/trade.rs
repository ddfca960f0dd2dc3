//! A trade between two actors, which happens whole or not at all.

use std::collections::BTreeMap;

use super::shop::Payment;
use super::{InstanceId, Inventory, ItemInstance};
use crate::actor::Validate;
use crate::content::Definitions;
use crate::number::sum;
use crate::prediction::Influence;
use crate::prediction::journal::Occasion;
use crate::runtime::Operation;
use crate::{AbilitySystem, ActorId, AttributeId, Error, Host, RequestRefusal, Runtime};

/// What one side of a [trade](Runtime::trade) gives.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct TradeOffer {
    from: ActorId,
    items: Vec<(InstanceId, u32)>,
    amounts: Vec<(AttributeId, f64)>,
}

impl TradeOffer {
    /// Nothing, so far.
    pub fn by(from: ActorId) -> Self {
        Self {
            from,
            items: Vec::new(),
            amounts: Vec::new(),
        }
    }

    /// Adds `count` of an instance.
    pub fn with_items(mut self, instance: InstanceId, count: u32) -> Self {
        self.items.push((instance, count));
        self
    }

    /// Adds an amount of an attribute, such as gold.
    pub fn with_amount(mut self, attribute: AttributeId, amount: f64) -> Self {
        self.amounts.push((attribute, amount));
        self
    }

    /// The giver's inventory without what it gives, and that.
    fn take_from(
        &self,
        giver: &AbilitySystem,
        salt: u64,
    ) -> Result<(Inventory, Vec<ItemInstance>), RequestRefusal> {
        let mut inventory = giver.inventory().clone();
        let take = |&(id, count): &(InstanceId, u32)| {
            inventory.take(
                id,
                count,
                InstanceId(id.0.then(salt).then(giver.seed.to_bits())),
            )
        };
        let given = self.items.iter().map(take).collect::<Result<_, _>>()?;
        Ok((inventory, given))
    }

    fn payment_beside(&self, other: &Self, content: &Definitions) -> Result<Payment, Error> {
        let mut net = BTreeMap::new();
        for (offer, sign) in [(self, -1.0), (other, 1.0)] {
            for &(attribute, amount) in &offer.amounts {
                (attribute, amount).validate(content)?;
                if amount < 0.0 {
                    return Err(RequestRefusal::BadCount.into());
                }
                let total = net.entry(attribute).or_insert(0.0);
                *total = sum(*total, sign * amount);
            }
        }
        Ok(net.into_iter().collect())
    }
}

impl Runtime {
    /// Has two actors exchange what they offer. If either lacks any of it, or has no room for what it
    /// would get, nothing changes. The game asks both players first.
    pub fn trade(&mut self, host: &mut dyn Host, offers: [TradeOffer; 2]) -> Result<(), Error> {
        let (content, salt) = (self.content().clone(), self.now().flicks() as u64);
        if offers[0].from == offers[1].from || !self.is_authority() {
            return Err(RequestRefusal::NotOffered.into());
        }
        let actor =
            |offer: &TradeOffer| host.actor(offer.from).ok_or(Error::NoSuchActor(offer.from));
        let mut outcomes = Vec::new();
        for (own, other) in [(&offers[0], &offers[1]), (&offers[1], &offers[0])] {
            let (mut inventory, _) = own.take_from(actor(own)?, salt)?;
            let capacity = actor(own)?.bag_capacity(&content);
            for instance in other.take_from(actor(other)?, salt)?.1 {
                inventory.add_all(&content.0, capacity, instance)?;
            }
            let payment = own.payment_beside(other, &content.0)?;
            actor(own)?.check_payment(&content.0, &payment)?;
            outcomes.push((own.from, inventory, payment));
        }
        self.on_occasion(Occasion::Foreign(Influence::OtherActor), |runtime| {
            // Neither hears of what the other's abilities make of it until both have their part.
            runtime.operate_together(
                host,
                outcomes.into_iter().map(|(actor, inventory, payment)| {
                    (actor, move |op: &mut Operation| {
                        _ = op.change_inventory(|it| Ok(std::mem::replace(it, inventory)));
                        op.pay(&payment);
                    })
                }),
            );
        });
        Ok(())
    }
}
