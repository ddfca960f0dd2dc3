use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use gasworks::{InstanceId, TradeOffer};

fn requests() {
    items_requests!();
}

fn shops_and_trades(
    mut gameplay: Gameplay,
    [seller, buyer]: [ActorId; 2],
    ring: InstanceId,
    gold: AttributeId,
) -> Result {
    items_shops_and_trades!();
    Ok(())
}
