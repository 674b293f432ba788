//! Which field is taken for what: the user's choice, or else the likeliest.

use super::{
    clients::is_address,
    detect::{Shape, TimeFields},
    layout::Layout,
    names::{self, Role},
    number::is_number,
    record::{Record, is_missing},
};
use crate::replay::protocol::{Choices, Fields, Pick};

pub(super) struct Plan {
    pub(super) time: TimeFields,
    pub(super) client: Option<usize>,
    /// The address that connected, when the client is a forwarded one.
    pub(super) peer: Option<usize>,
    pub(super) cost: Option<usize>,
    pub(super) path: Option<usize>,
}

impl Plan {
    pub(super) fn detected(shape: &Shape) -> Self {
        let client = peer(shape).or_else(|| named(shape, Role::Identity));
        Self {
            time: shape.time,
            client: client.or_else(|| named(shape, Role::Forwarded)).or_else(|| only_word(shape)),
            peer: None,
            cost: named(shape, Role::Cost),
            path: named(shape, Role::Path)
                .or_else(|| mostly(shape, |value| value.starts_with(b"/")).next()),
        }
    }

    /// Applies the user's choices, or says which one the file cannot meet.
    pub(super) fn choose(&mut self, shape: &mut Shape, choices: &Choices) -> Result<(), String> {
        if let Some(name) = &choices.time {
            let main = find(shape, name)?;
            if main != self.time.main && Some(main) != self.time.clock {
                self.time = TimeFields { main, clock: None };
            }
        } else if let Some(doubt) = doubt_about_time(shape) {
            return Err(doubt);
        }
        if !choices.trusted_proxies.is_empty() && self.client == peer(shape) {
            self.client = named(shape, Role::Forwarded).or(self.client);
        }
        for (field, pick) in [(&mut self.client, &choices.client), (&mut self.cost, &choices.cost)]
        {
            match pick {
                Pick::Detected => {}
                Pick::Nothing => *field = None,
                Pick::Field(name) => *field = Some(find(shape, name)?),
            }
        }
        if self.client.is_some_and(|client| Role::Forwarded.rank(&shape.names[client]).is_some()) {
            self.peer = peer(shape);
        }
        if self.path.is_none() && !choices.path_prefix.trim().is_empty() {
            return Err("it has no path to filter by".to_owned());
        }
        Ok(())
    }

    /// A record of just the fields that the plan takes.
    pub(super) fn record(&self, with_path: bool) -> Record {
        let Self { time, client, peer, cost, path } = *self;
        let fields = [Some(time.main), time.clock, client, peer, cost, path.filter(|_| with_path)];
        Record::of(fields.into_iter().flatten())
    }

    pub(super) fn fields(&self, shape: &Shape) -> Fields {
        let name = |field: usize| names::shown(shape.names[field].as_bytes());
        Fields {
            available: (0..shape.names.len()).map(name).collect(),
            time: name(self.time.main),
            client: self.client.map(name),
            cost: self.cost.map(name),
            path: self.path.map(name),
        }
    }
}

/// An id or a size can pass for a Unix time, when the field named as the time cannot be read.
fn doubt_about_time(shape: &Shape) -> Option<String> {
    let found = &shape.names[shape.time.main];
    let is_guess = Role::Time.rank(found).is_none() && shape.column(shape.time.main).all(is_number);
    let named = named(shape, Role::Time).filter(|_| is_guess)?;
    let value = names::excerpt(shape.column(named).next()?);
    let [named, found] = [&shape.names[named], found].map(|name| names::excerpt(name.as_bytes()));
    Some(format!(
        "\"{value}\" in field \"{named}\" is not a time; if field \"{found}\" holds the time, \
         choose it"
    ))
}

fn find(shape: &mut Shape, name: &str) -> Result<usize, String> {
    let name = name.trim();
    let exact = shape.names.iter().position(|known| known == name);
    let folded =
        || shape.names.iter().position(|known| known.to_lowercase() == name.to_lowercase());
    match exact.or_else(folded) {
        Some(field) => Ok(field),
        // A JSON key may first appear far into a file.
        None if shape.layout == Layout::Json => {
            shape.names.push(name.to_owned());
            Ok(shape.names.len() - 1)
        }
        None => Err(format!("it has no field \"{name}\", only {}", shape.names.join(", "))),
    }
}

fn peer(shape: &Shape) -> Option<usize> {
    let is_clients = |&field: &usize| {
        let name = &shape.names[field];
        !names::is_server(name) && Role::Forwarded.rank(name).is_none()
    };
    named(shape, Role::Peer).or_else(|| mostly(shape, is_address).find(is_clients))
}

/// With no header to go by, the one word beside each time is its client.
fn only_word(shape: &Shape) -> Option<usize> {
    let is_pair = shape.names.len() == 2 + usize::from(shape.time.clock.is_some());
    let is_unnamed = shape.header.is_none() && shape.layout != Layout::Json;
    mostly(shape, |value| !is_number(value) && !value.starts_with(b"/"))
        .find(|&field| field != shape.time.main && Some(field) != shape.time.clock)
        .filter(|_| is_pair && is_unnamed)
}

/// The best-named field for a role, of those that have a value.
fn named(shape: &Shape, role: Role) -> Option<usize> {
    let is_own =
        |name: &str| !name.rsplit_once('.').is_some_and(|(outer, _)| names::is_server(outer));
    let names = shape.names.iter().zip(0..).filter(|(name, _)| is_own(name));
    let ranked = names.filter_map(|(name, field)| Some((role.rank(name)?, field)));
    let filled = ranked.filter(|&(_, field)| !shape.column(field).all(is_missing));
    filled.min().map(|(_, field)| field)
}

/// The fields for which `holds` is true in most rows.
fn mostly(shape: &Shape, holds: fn(&[u8]) -> bool) -> impl Iterator<Item = usize> {
    (0..shape.names.len()).filter(move |&field| {
        shape.column(field).filter(|value| holds(value)).count() * 2 > shape.rows.len()
    })
}
