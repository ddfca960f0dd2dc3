//! Asking to go somewhere.

use bevy::prelude::*;

use super::{TravelError, Whereabouts};
use crate::base::url::{Url, UrlError};
#[cfg(feature = "net")]
use crate::net::{Client, Join, NetError, ServerOptions};

#[cfg(feature = "net")]
type Connect = Box<dyn FnOnce(Join) -> Result<Client, NetError> + Send + Sync>;

/// A [`Url`], and what a URL cannot carry. Text converts to it.
pub struct Travel {
    pub(super) url: Result<Url, UrlError>,
    pub(super) attachment: Vec<u8>,
    #[cfg(feature = "net")]
    pub(super) join: Join,
    #[cfg(feature = "net")]
    pub(super) server_options: ServerOptions,
    /// The name of a server without an address, and the way to it.
    #[cfg(feature = "net")]
    pub(super) through: Option<(String, Connect)>,
    /// Whether it goes back to a server that a pause has lost.
    #[cfg(feature = "net")]
    pub(super) is_return: bool,
}

impl Travel {
    /// A travel to a URL. One that cannot be read fails as any travel does.
    pub fn to(url: impl AsRef<str>) -> Self {
        Self::new(url.as_ref().parse())
    }

    fn new(url: Result<Url, UrlError>) -> Self {
        Self {
            url,
            attachment: Vec::new(),
            #[cfg(feature = "net")]
            join: Join::default(),
            #[cfg(feature = "net")]
            server_options: ServerOptions::default(),
            #[cfg(feature = "net")]
            through: None,
            #[cfg(feature = "net")]
            is_return: false,
        }
    }

    /// Brings bytes, such as a saved character, to the mode's login, here or on a server.
    #[must_use]
    pub fn attachment(mut self, attachment: Vec<u8>) -> Self {
        self.attachment = attachment;
        self
    }
}

#[cfg(feature = "net")]
impl Travel {
    /// A travel to a server over another transport. `connect` makes the client, once this machine
    /// has left where it was.
    ///
    /// `name` tells that server from all others: it is logged, and decides who is shown the rejoin secret.
    pub fn through(
        name: impl Into<String>,
        connect: impl FnOnce(Join) -> Result<Client, NetError> + Send + Sync + 'static,
    ) -> Self {
        let through = Some((name.into(), Box::new(connect) as Connect));
        Self {
            through,
            ..Self::to("")
        }
    }

    /// What to tell the server, such as a password or a token. The URL's options and password, and
    /// the [`attachment`](Self::attachment), replace those of `join` if there are any.
    #[must_use]
    pub fn join(mut self, join: Join) -> Self {
        self.join = join;
        self
    }

    /// How `?listen` listens, such as with a key.
    #[must_use]
    pub fn server_options(mut self, options: ServerOptions) -> Self {
        self.server_options = options;
        self
    }
}

impl Travel {
    pub(super) fn is_to_server(&self) -> bool {
        #[cfg(feature = "net")]
        if self.through.is_some() {
            return true;
        }
        self.url.as_ref().is_ok_and(|url| url.server().is_some())
    }
}

impl From<&str> for Travel {
    fn from(url: &str) -> Self {
        Self::to(url)
    }
}

impl From<String> for Travel {
    fn from(url: String) -> Self {
        Self::to(url)
    }
}

impl From<Url> for Travel {
    fn from(url: Url) -> Self {
        Self::new(Ok(url))
    }
}

pub(super) enum TravelRequest {
    Start(Option<Travel>),
    Alone(Travel),
    Together(Travel),
    Menu,
    Fail(TravelError),
}

/// Travels, through `Commands` or a `World`. Each starts in the next frame, and the last of a frame
/// counts. [`Arrived`](crate::Arrived) or [`TravelFailed`](crate::TravelFailed) follows.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// fn play_alone(mut commands: Commands) {
///     commands.travel("Yard");
/// }
///
/// fn host(mut commands: Commands) {
///     commands.travel("Yard?listen");
/// }
///
/// fn join(mut commands: Commands) {
///     commands.travel("127.0.0.1:7777?name=Ana");
/// }
/// # let content = Content::from_toml("maps.Yard.starts = [[0, 0]]")?;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, AbilityPlugin::new(content.clone())));
/// # app.add_plugins(GameModePlugin::default()).update();
/// # app.world_mut().run_system_cached(play_alone).unwrap();
/// # (0..5).for_each(|_| app.update());
/// # assert_eq!(GameState::of(app.world()).unwrap().map(), "Yard");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Panics
/// If the app has no [`GameModePlugin`](crate::GameModePlugin).
pub trait TravelCommands {
    /// Leaves the match that this machine is in or hosts, for a map or a server.
    fn travel(&mut self, to: impl Into<Travel>);

    /// Takes every player to a map, without reconnecting. A client ignores it.
    ///
    /// A `Server` that exists is kept, so this is also the way to host on one that the game has
    /// made. A URL without a map restarts the present one.
    fn server_travel(&mut self, to: impl Into<Travel>);

    /// Leaves the match that this machine is in or hosts, for the project's default map.
    fn return_to_menu(&mut self);
}

impl TravelCommands for World {
    fn travel(&mut self, to: impl Into<Travel>) {
        self.resource_mut::<Whereabouts>().order = Some(TravelRequest::Alone(to.into()));
    }

    fn server_travel(&mut self, to: impl Into<Travel>) {
        self.resource_mut::<Whereabouts>().order = Some(TravelRequest::Together(to.into()));
    }

    fn return_to_menu(&mut self) {
        self.resource_mut::<Whereabouts>().order = Some(TravelRequest::Menu);
    }
}

impl TravelCommands for Commands<'_, '_> {
    fn travel(&mut self, to: impl Into<Travel>) {
        let to = to.into();
        self.queue(|world: &mut World| world.travel(to));
    }

    fn server_travel(&mut self, to: impl Into<Travel>) {
        let to = to.into();
        self.queue(|world: &mut World| world.server_travel(to));
    }

    fn return_to_menu(&mut self) {
        self.queue(World::return_to_menu);
    }
}
