//! From a client field's value to a client's number.

use std::{hash::BuildHasher, io::Write, net::Ipv4Addr};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::{
    SettingError,
    http::{AddressRule, ClientKey},
    replay::log::Names,
};

/// Numbers clients as they appear. Addresses are keyed as the middleware keys them, and any other
/// value is its own key.
pub(super) struct Clients {
    rule: AddressRule,
    names: Names,
    ids: HashTable<u32>,
    hasher: RandomState,
    key: Vec<u8>,
}

impl Clients {
    pub(super) fn new(trusted_proxies: &[String]) -> Result<Self, SettingError> {
        let mut proxies = trusted_proxies.iter().map(String::as_str).chain(["0.0.0.0"]);
        Ok(Self {
            rule: proxies.try_fold(AddressRule::new(), AddressRule::trust_proxy)?,
            names: Names::default(),
            ids: HashTable::new(),
            hasher: RandomState::default(),
            key: Vec::new(),
        })
    }

    #[inline]
    pub(super) fn id(&mut self, value: &[u8]) -> u32 {
        // Most values are a key as they stand, and need no parsing after their first line.
        self.find(value).unwrap_or_else(|| self.key_and_add(value))
    }

    pub(super) fn names(&self) -> &Names {
        &self.names
    }

    pub(super) fn into_names(self) -> Names {
        self.names
    }

    #[inline]
    fn find(&self, key: &[u8]) -> Option<u32> {
        self.ids.find(self.hasher.hash_one(key), |&id| self.names.get(id) == key).copied()
    }

    fn key_and_add(&mut self, value: &[u8]) -> u32 {
        self.key.clear();
        match self.address(value) {
            Some(key) => write!(self.key, "{key}").expect("a vector takes every write"),
            None => self.key.extend_from_slice(value),
        }
        self.find(&self.key).unwrap_or_else(|| {
            let id = self.names.push(&self.key);
            let hash = |&id: &u32| self.hasher.hash_one(self.names.get(id));
            *self.ids.insert_unique(hash(&id), id, hash).get()
        })
    }

    /// A value is a list of hops that came from the log itself, which stands in as a trusted peer.
    fn address(&self, value: &[u8]) -> Option<ClientKey> {
        let key = |hops| self.rule.forwarded(Ipv4Addr::UNSPECIFIED.into(), [hops]).ok();
        let has_hop = value.iter().any(u8::is_ascii_hexdigit);
        has_hop.then(|| key(value).or_else(|| key(without_bare_port(value)?)))?
    }
}

/// Some load balancers put a port after an IPv6 address with no brackets around it.
fn without_bare_port(value: &[u8]) -> Option<&[u8]> {
    let (address, port) = value.split_at(memchr::memrchr(b':', value)?);
    (address.contains(&b':') && port[1..].iter().all(u8::is_ascii_digit)).then_some(address)
}

/// Whether a value is an address, or a list that ends with one.
pub(super) fn is_address(value: &[u8]) -> bool {
    let last = value.rsplit(|&byte| byte == b',').next().unwrap_or(value);
    str::from_utf8(last).is_ok_and(|text| AddressRule::new().parse(text).is_ok())
}
