//! What a player asks for in a menu. It travels as input, so it is predicted and the server checks it.

use serde::{Deserialize, Serialize};

use crate::cause::Via;
use crate::runtime::{Operation, Origin};
use crate::{
    AbilityId, ActorId, AttributeId, Cause, Content, EventKind, InputId, InstanceId, ItemId,
    Refusal, SkillId,
};

/// Something to do with the bag, a shop, a skill or the hotbar: see [`Controls::request`](crate::Controls::request).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ActorRequest {
    /// Equips an item. Whatever it displaces takes its place.
    Equip {
        /// Which one.
        instance: InstanceId,
        /// Where in its slot: 1 for the second ring. `None` takes a free one, or else the first.
        position: Option<u16>,
    },
    /// Puts an equipped item in the bag.
    Unequip(InstanceId),
    /// Starts an item's `use`.
    Use(InstanceId),
    /// Moves an item in the bag. It fills up a stack of its like, and changes places with anything else.
    Move {
        /// Which one.
        instance: InstanceId,
        /// Where to.
        place: u16,
    },
    /// Moves a part of a stack to the first free place.
    Split {
        /// Which stack.
        instance: InstanceId,
        /// How many leave it.
        count: u32,
    },
    /// Puts items on the ground, for anybody to take.
    Drop {
        /// Which.
        instance: InstanceId,
        /// How many of them.
        count: u32,
    },
    /// Buys from an actor that has a `shop`.
    Buy {
        /// From whom.
        shop: ActorId,
        /// What.
        item: ItemId,
        /// How many, up to a stack.
        count: u32,
    },
    /// Sells to one.
    Sell {
        /// To whom.
        shop: ActorId,
        /// Which.
        instance: InstanceId,
        /// How many of them.
        count: u32,
    },
    /// Buys the next rank of a skill.
    Learn(SkillId),
    /// Gives back the last rank of a skill, for what it cost.
    Refund(SkillId),
    /// Moves an ability on the hotbar, without cancelling it. Whatever is on that button gets the one that it leaves.
    Bind {
        /// Which ability.
        ability: AbilityId,
        /// Where to. `None` takes it off.
        input: Option<InputId>,
    },
}

/// Why an [`ActorRequest`] or a trade has changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum RequestRefusal {
    /// The actor does not have that instance.
    #[error("the item is not there")]
    NoSuchItem,
    /// The bag, the slot or the hotbar has no such place.
    #[error("it does not go there")]
    NoSuchPlace,
    /// The count is 0, or more than there are.
    #[error("there are not so many")]
    BadCount,
    /// The bag has no room.
    #[error("the bag is full")]
    BagFull,
    /// The `check` of an item or a skill fails, or would after a refund.
    #[error("a requirement is not met")]
    Requirement,
    /// The item has no `use`.
    #[error("it has no use")]
    NoUse,
    /// The item's ability did not start.
    #[error("{0}")]
    Ability(#[from] Refusal),
    /// There is too little of this attribute.
    #[error("cannot pay")]
    Cost(AttributeId),
    /// This attribute cannot hold what it would gain.
    #[error("cannot hold so much")]
    TooMuch(AttributeId),
    /// The shop is too far away, or the actor has no body.
    #[error("out of reach")]
    OutOfReach,
    /// Content does not offer that to this actor.
    #[error("that is not on offer")]
    NotOffered,
    /// The skill has no higher rank.
    #[error("it is at its highest rank")]
    TopRank,
    /// This skill must be learned further first.
    #[error("another skill comes first")]
    Prerequisite(SkillId),
    /// This skill needs the rank.
    #[error("another skill needs it")]
    NeededBy(SkillId),
    /// There are too many zones.
    #[error("a limit was reached")]
    Limit,
}

impl RequestRefusal {
    /// The reason in words, with the names that `content` gives.
    pub fn describe(self, content: &Content) -> String {
        match self {
            Self::Ability(refusal) => refusal.describe(content),
            Self::Cost(attribute) => format!("not enough {}", content.name(attribute)),
            Self::TooMuch(attribute) => format!("cannot hold more {}", content.name(attribute)),
            Self::Prerequisite(skill) => format!("{} comes first", content.name(skill)),
            Self::NeededBy(skill) => format!("{} needs it", content.name(skill)),
            other => other.to_string(),
        }
    }
}

impl Operation<'_> {
    /// Its ids may be any at all, as they come from a client.
    pub(crate) fn serve(&mut self, request: ActorRequest) -> Result<(), RequestRefusal> {
        match request {
            ActorRequest::Equip { instance, position } => self.wear(instance, position),
            ActorRequest::Unequip(instance) => self.take_off_instance(instance),
            ActorRequest::Use(instance) => self.use_instance(instance, None),
            ActorRequest::Move { instance, place } => self.move_instance(instance, place),
            ActorRequest::Split { instance, count } => self.split_stack(instance, count),
            ActorRequest::Drop { instance, count } => self.drop_items(instance, count),
            ActorRequest::Buy { shop, item, count } => self.buy(shop, item, count),
            ActorRequest::Sell {
                shop,
                instance,
                count,
            } => self.sell(shop, instance, count),
            ActorRequest::Learn(skill) => self.learn(skill),
            ActorRequest::Refund(skill) => self.refund(skill),
            ActorRequest::Bind { ability, input } => self.bind(ability, input),
        }
    }

    /// As with a press, its number is its cause, so it comes out the same if it arrives late.
    pub(crate) fn serve_player(&mut self, request: ActorRequest) {
        let cause = Cause::of(self.actor.id).via(Via::Request, self.actor.kit().requests.into());
        match self.on_behalf_of(Origin::of_game(cause), |op| op.serve(request)) {
            // The server will do it.
            Ok(()) | Err(RequestRefusal::Ability(Refusal::ServerOnly)) => {}
            Err(refusal) => self.emit(EventKind::RequestRefused { refusal }),
        }
    }
}
