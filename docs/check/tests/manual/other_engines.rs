use std::net::SocketAddr;
use std::time::Duration;

use gasworks::prediction::{InputFrame, OwnState, Sight, Tick};
use gasworks::{ArchetypeId, Body, Content, ContentHash, Event, Mover, Time, Vector, World};
use gasworks_net::client::{Request, Restore, Sighting};
use gasworks_net::protocol::ItemKey;
use gasworks_net::server::ServerOptions;
use gasworks_net::transport::{ClientLink, UdpClient, UdpServer};
use gasworks_net::{Client, Join, NetSettings, Protocol, ServerEvent, WorldClient, WorldServer};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn the_server(content: Content, seed: u64, elapsed: Duration) -> Result {
    other_engines_the_server!();
    Ok(())
}

fn the_client(content: Content, address: SocketAddr, stick: Vector, elapsed: Duration) -> Result {
    other_engines_the_client!();
    Ok(())
}

trait Game {
    fn input(&self) -> InputFrame;
    fn step(&mut self, tick: Tick, input: &InputFrame, sight: Sight, is_replay: bool);
    fn own_state(&self) -> Option<OwnState<'_>>;
    fn restore(&mut self, restore: Restore);
    fn tell_net_difference(&mut self);
    fn show(&mut self, sighting: Sighting);
    fn hide(&mut self, item: ItemKey);
    fn publish(&mut self, events: Vec<Event>);
    fn retract_untold_cues(&mut self, time: Time);
    fn load_content(&mut self, hash: ContentHash) -> Result<Content>;
    fn place(&mut self, item: ItemKey, body: Body);
}

fn requests(
    drawn_platforms: gasworks::PlatformOffsets,
    mut link: ClientLink,
    mut client: Client,
    game: &mut dyn Game,
    elapsed: Duration,
) -> Result {
    other_engines_a_clients_requests!();
    Ok(())
}
