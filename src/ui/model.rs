use leptos::prelude::*;

use super::address::{self, Page};
use crate::sim::{Player, Setting, Settings};

/// The state that a view's components share. It is a handle, and free to copy.
///
/// The player is not a signal, since it changes at every frame. Readouts follow `refreshed`, which
/// fires at each action and a few times a second in between.
#[derive(Clone, Copy)]
pub struct Model {
    pub page: Page,
    pub settings: RwSignal<Settings>,
    /// What was wrong with the address, or with the last value typed.
    pub complaints: RwSignal<Vec<String>>,
    player: StoredValue<Player, LocalStorage>,
    actions: StoredValue<u64>,
    refreshed: Trigger,
}

impl Model {
    pub fn from_address(page: Page) -> Self {
        let (settings, errors) = address::read();
        let settings = if page == Page::Replay { settings.on_one_server() } else { settings };
        let complaints = errors.iter().map(|error| format!("Left out of this link: {error}."));
        let model = Self {
            page,
            settings: RwSignal::new(settings),
            complaints: RwSignal::new(complaints.collect()),
            player: StoredValue::new_local(Player::new(settings)),
            actions: StoredValue::new(0),
            refreshed: Trigger::new(),
        };
        address::follow(page, model.settings);
        model
    }

    /// Changes one setting, or says why not. Returns whether it did.
    pub fn set(self, setting: Setting, text: &str) -> bool {
        let changed = self.settings.get_untracked().with(setting, text);
        match &changed {
            Ok(settings) => self.configure(*settings),
            Err(error) => self.complaints.set(vec![format!("Not changed: {error}.")]),
        }
        changed.is_ok()
    }

    pub fn configure(self, settings: Settings) {
        self.complaints.set(Vec::new());
        self.settings.set(settings);
        self.act(|player| player.reconfigure(settings));
    }

    /// Does something that the page must show at once.
    pub fn act(self, action: impl FnOnce(&mut Player)) {
        action(&mut self.player_mut());
        *self.actions.write_value() += 1;
        self.refresh();
    }

    /// How many actions there have been, so that a drawing can tell that it is stale.
    pub fn actions(self) -> u64 {
        self.actions.get_value()
    }

    pub fn refresh(self) {
        self.refreshed.notify();
    }

    pub fn player(self) -> impl std::ops::Deref<Target = Player> {
        self.player.read_value()
    }

    pub fn player_mut(self) -> impl std::ops::DerefMut<Target = Player> {
        self.player.write_value()
    }

    /// A value that is read off the player at each refresh.
    pub fn readout<T: PartialEq + Send + Sync + 'static>(
        self,
        read: impl Fn(&Player) -> T + Send + Sync + 'static,
    ) -> Memo<T> {
        // Boxed, so that the download holds one copy of the memo's machinery for each type.
        self.boxed_readout(Box::new(read))
    }

    fn boxed_readout<T: PartialEq + Send + Sync + 'static>(
        self,
        read: Box<dyn Fn(&Player) -> T + Send + Sync>,
    ) -> Memo<T> {
        Memo::new(move |_| {
            self.refreshed.track();
            read(&self.player())
        })
    }
}
