use std::ops::{Deref, DerefMut};

use leptos::prelude::*;

use super::{
    address::{self, Page},
    html::live,
};
use crate::{
    Algorithm,
    sim::{Player, Setting, Settings},
};

/// The state that a view's components share. It is a handle, and free to copy.
///
/// The player is not a signal, since it changes at every frame. Readouts follow `refreshed`, which
/// fires at each action and a few times a second in between.
#[derive(Clone, Copy)]
pub struct Model {
    pub page: Page,
    pub settings: RwSignal<Settings>,
    /// What was wrong with the address, or with the last value typed.
    pub complaints: RwSignal<String>,
    player: StoredValue<Player, LocalStorage>,
    actions: StoredValue<u64>,
    refreshed: Trigger,
}

impl Model {
    pub fn from_address(page: Page) -> Self {
        let (settings, errors) = address::read();
        let settings = if page == Page::Replay { settings.on_one_server() } else { settings };
        let complaints = errors.iter().map(|error| format!("Left out of this link: {error}.\n"));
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

    /// Changes one setting, or says why not.
    pub fn set(self, setting: Setting, text: &str) {
        match self.settings.get_untracked().with(setting, text) {
            Ok(settings) => self.configure(settings),
            Err(error) => {
                self.complaints.set(format!("Not changed: {error}."));
                // Puts the value in force back into the field.
                self.settings.notify();
            }
        }
    }

    pub fn toggle_lane(self, algorithm: Algorithm) {
        self.configure(self.settings.get_untracked().toggled(algorithm));
    }

    pub fn configure(self, settings: Settings) {
        self.complaints.set(String::new());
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

    pub fn player(self) -> impl Deref<Target = Player> {
        self.player.read_value()
    }

    pub fn player_mut(self) -> impl DerefMut<Target = Player> {
        self.player.write_value()
    }

    /// Text that is read off the player at each refresh.
    pub fn readout(self, read: impl Fn(&Player) -> String + Send + Sync + 'static) -> Memo<String> {
        live(move || read(&self.tracked_player()))
    }

    /// A value that is read off the player at each refresh.
    pub fn watch<T: PartialEq + Send + Sync + 'static>(
        self,
        read: impl Fn(&Player) -> T + Send + Sync + 'static,
    ) -> Memo<T> {
        Memo::new(move |_| read(&self.tracked_player()))
    }

    /// The player, for a reader that must run again at each refresh.
    pub fn tracked_player(self) -> impl Deref<Target = Player> {
        self.refreshed.track();
        self.player()
    }
}
