use std::{
    borrow::Cow,
    fmt,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    sync::Arc,
};

/// Whatever tells one client from another: text, an integer or an IP address.
///
/// Keys of different kinds never meet, so the text `"192.0.2.1"` cannot spend that address's quota.
///
/// ```
/// use ratelab::{Key, KeyId};
///
/// struct UserId(u64);
///
/// impl Key for UserId {
///     fn id(&self) -> KeyId<'_> {
///         self.0.id()
///     }
/// }
/// assert_eq!(UserId(7).id(), 7_u8.id());
/// ```
pub trait Key {
    /// The key's kind and value.
    fn id(&self) -> KeyId<'_>;
}

/// The kind and value of a [`Key`]. Displays as `text:alice`, `int:7` or `ip:192.0.2.1`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum KeyId<'a> {
    /// Text of any length.
    Text(Cow<'a, str>),
    /// An integer of any width.
    Integer(i128),
    /// One exact address. IPv4 is in its mapped form, so that both spellings are one key.
    Address(Ipv6Addr),
}

impl KeyId<'_> {
    /// The same key, borrowing nothing.
    pub fn into_owned(self) -> KeyId<'static> {
        match self {
            Self::Text(text) => KeyId::Text(text.into_owned().into()),
            Self::Integer(integer) => KeyId::Integer(integer),
            Self::Address(address) => KeyId::Address(address),
        }
    }
}

impl fmt::Display for KeyId<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => write!(f, "text:{text}"),
            Self::Integer(integer) => write!(f, "int:{integer}"),
            Self::Address(address) => write!(f, "ip:{}", address.to_canonical()),
        }
    }
}

macro_rules! impl_key {
    ($($type:ty),+ => |$key:ident| $id:expr) => {$(
        #[allow(clippy::unnecessary_cast, clippy::useless_conversion)]
        impl Key for $type {
            #[inline]
            fn id(&self) -> KeyId<'_> {
                let $key = self;
                $id
            }
        }
    )+};
}

impl_key!(str, String, Box<str>, Arc<str>, Cow<'_, str> => |key| KeyId::Text(Cow::Borrowed(key)));
impl_key!(u8, u16, u32, u64, u128, usize => |key| KeyId::Integer(*key as i128));
impl_key!(i8, i16, i32, i64, i128, isize => |key| KeyId::Integer(*key as i128));
impl_key!(IpAddr => |key| KeyId::Address(Ipv6Addr::from_bits(address_bits(key))));
impl_key!(Ipv4Addr => |key| KeyId::Address(key.to_ipv6_mapped()));
impl_key!(Ipv6Addr => |key| KeyId::Address(*key));
impl_key!(KeyId<'_> => |key| match key {
    KeyId::Text(text) => text.id(),
    other => other.clone(),
});

impl<K: Key + ?Sized> Key for &K {
    #[inline]
    fn id(&self) -> KeyId<'_> {
        K::id(self)
    }
}

/// Any address as IPv6, in a number. An `IpAddr` is unaligned bytes, which are slow to pass around.
#[inline]
pub(crate) fn address_bits(address: &IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => MAPPED << 32 | u128::from(address.to_bits()),
        IpAddr::V6(address) => address.to_bits(),
    }
}

#[inline]
pub(crate) fn is_ipv4(bits: u128) -> bool {
    bits >> 32 == MAPPED
}

/// What comes before an IPv4 address in IPv6.
const MAPPED: u128 = 0xffff;
