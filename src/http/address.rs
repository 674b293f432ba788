//! From an address to the client that it stands for. Pure, so that a replay keys as the layer does.

use std::{
    fmt,
    net::{IpAddr, Ipv6Addr, SocketAddr},
};

use ipnet::IpNet;

use crate::{
    Key, KeyId, SettingError,
    key::{address_bits, is_ipv4},
};

/// How addresses become clients: which proxies to believe, and how much of IPv6 is one client.
///
/// ```
/// use ratelab::http::AddressRule;
///
/// let rule = AddressRule::new().trust_proxy("10.0.0.0/8")?;
/// assert_eq!(rule.parse("[2001:db8:0:1::1]:443")?.to_string(), "2001:db8::/56");
///
/// let key = rule.forwarded("10.0.0.1".parse()?, ["192.0.2.66, 203.0.113.7"])?;
/// assert_eq!(key.to_string(), "203.0.113.7");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AddressRule {
    proxies: Vec<IpNet>,
    ipv6_prefix: u8,
}

impl AddressRule {
    /// Trusts no proxy, and takes an IPv6 /56, what a household is usually given, as one client.
    pub const fn new() -> Self {
        Self { proxies: Vec::new(), ipv6_prefix: 56 }
    }

    /// Believes the `X-Forwarded-For` of a network such as `10.0.0.0/8`, or of one address.
    pub fn trust_proxy(mut self, network: &str) -> Result<Self, SettingError> {
        let text = network.trim();
        let parsed = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        let expected = "an address or a network, such as 10.0.0.1 or 10.0.0.0/8";
        self.proxies.push(parsed.map_err(|_| SettingError::new("proxy", network, expected))?);
        Ok(self)
    }

    /// Takes IPv6 addresses that share their first `bits` as one client.
    pub fn with_ipv6_prefix(self, bits: u8) -> Result<Self, SettingError> {
        match bits {
            1..=128 => Ok(Self { ipv6_prefix: bits, ..self }),
            _ => Err(SettingError::new("IPv6 prefix", bits, "a length from 1 to 128")),
        }
    }

    /// The client at `address`.
    #[inline(always)]
    pub fn key(&self, address: IpAddr) -> ClientKey {
        let bits = address_bits(&address);
        let prefix = if is_ipv4(bits) { 128 } else { self.ipv6_prefix };
        ClientKey { network: bits & u128::MAX << (128 - prefix), prefix }
    }

    /// The client at a written address, which may have a port, brackets or a zone.
    pub fn parse(&self, address: &str) -> Result<ClientKey, AddressError> {
        parse_address(address.as_bytes()).map(|address| self.key(address))
    }

    /// The client of a request from `peer`, given its `X-Forwarded-For` lines in the order sent.
    ///
    /// Hops are read from the right, up to the first that is not a trusted proxy. What stands to
    /// the left of that one is the client's own claim, and is never looked at.
    pub fn forwarded<'a, L: AsRef<[u8]> + ?Sized + 'a>(
        &self,
        peer: IpAddr,
        lines: impl IntoIterator<Item = &'a L, IntoIter: DoubleEndedIterator>,
    ) -> Result<ClientKey, AddressError> {
        let lines = lines.into_iter().rev();
        let hops = lines.flat_map(|line| line.as_ref().rsplit(|&byte| byte == b','));
        let mut hops = hops.filter(|hop| !hop.trim_ascii().is_empty());
        let mut client = peer;
        while self.trusts(client)
            && let Some(hop) = hops.next()
        {
            client = parse_address(hop)?;
        }
        Ok(self.key(client))
    }

    /// Whether `address` is a trusted proxy.
    #[inline]
    pub fn trusts(&self, address: IpAddr) -> bool {
        let holds =
            |proxy: &IpNet| proxy.contains(&address) || proxy.contains(&address.to_canonical());
        !self.proxies.is_empty() && self.proxies.iter().any(holds)
    }
}

impl Default for AddressRule {
    fn default() -> Self {
        Self::new()
    }
}

/// One client: an IPv4 address or an IPv6 network. Displays as `192.0.2.1` or `2001:db8::/56`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientKey {
    network: u128,
    prefix: u8,
}

impl From<ClientKey> for KeyId<'_> {
    #[inline]
    fn from(client: ClientKey) -> Self {
        Self::Address(Ipv6Addr::from_bits(client.network))
    }
}

impl Key for ClientKey {
    #[inline]
    fn id(&self) -> KeyId<'_> {
        (*self).into()
    }
}

impl fmt::Display for ClientKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let network = Ipv6Addr::from_bits(self.network);
        match self.prefix {
            128 => network.to_canonical().fmt(f),
            bits => write!(f, "{network}/{bits}"),
        }
    }
}

/// Text that should have been an IP address, and is not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AddressError(String);

impl fmt::Display for AddressError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\" is not an IP address", self.0)
    }
}

impl std::error::Error for AddressError {}

fn parse_address(bytes: &[u8]) -> Result<IpAddr, AddressError> {
    let bytes = bytes.trim_ascii();
    let address = str::from_utf8(bytes).ok().and_then(|text| {
        let with_port = || text.parse().ok().map(|socket: SocketAddr| socket.ip());
        text.parse().ok().or_else(with_port).or_else(|| parse_decorated_ipv6(text))
    });
    let quoted = &bytes[..bytes.len().min(MAX_QUOTED)];
    address.ok_or_else(|| AddressError(quoted.escape_ascii().to_string()))
}

/// Reads the forms that the standard library does not: `[::1]`, `fe80::1%eth0`, `[fe80::1%eth0]:80`.
fn parse_decorated_ipv6(text: &str) -> Option<IpAddr> {
    let zoned = match text.strip_prefix('[') {
        Some(rest) => {
            let (inside, port) = rest.split_once(']')?;
            (port.is_empty() || port.strip_prefix(':')?.parse::<u16>().is_ok()).then_some(inside)?
        }
        None => text,
    };
    zoned.split('%').next()?.parse().ok().map(IpAddr::V6)
}

/// An error quotes enough for any real address, and no more of a hostile one.
const MAX_QUOTED: usize = 64;
