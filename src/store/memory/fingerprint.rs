use std::hash::{BuildHasher, RandomState};

use siphasher::sip128::SipHasher13;

use crate::key::{KeyId, is_ipv4};

/// Any key in 16 bytes, so that no key allocates and none is long enough to break the bound.
///
/// Most keys fit as they are, beside a top byte that tells the kinds apart. The others are
/// represented by 127 bits of a secretly keyed SipHash, in which nobody can find a collision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(Rust, packed(8))] // A `u128`'s own alignment would pad every entry.
pub(crate) struct Fingerprint(u128);

/// Makes [`Fingerprint`]s, which compare only with others of the same maker.
pub(crate) struct Fingerprinter(SipHasher13);

impl Fingerprinter {
    pub(crate) fn new() -> Self {
        let random = RandomState::new();
        Self(SipHasher13::new_with_keys(random.hash_one(0), random.hash_one(1)))
    }

    #[inline(always)] // The key's kind is known to the caller, so only one arm is left.
    pub(crate) fn of(&self, key: &KeyId<'_>) -> Fingerprint {
        Fingerprint(match *key {
            KeyId::Text(ref text) => match text.as_bytes() {
                short if short.len() <= MAX_TEXT => tagged(short.len() as u8, pack(short)),
                long => self.digest(long),
            },
            KeyId::Integer(integer) => match u64::try_from(integer) {
                Ok(narrow) => tagged(UNSIGNED, narrow.into()),
                Err(_) => match i64::try_from(integer) {
                    Ok(narrow) => tagged(NEGATIVE, narrow.unsigned_abs().into()),
                    Err(_) => self.digest_wide(UNSIGNED, integer.cast_unsigned()),
                },
            },
            KeyId::Address(address) => match address.to_bits() {
                bits if is_ipv4(bits) => tagged(IPV4, bits),
                bits if GLOBAL_IPV6.contains(&((bits >> 120) as u8)) => bits,
                bits => self.digest_wide(IPV4, bits),
            },
        })
    }

    #[inline]
    fn digest(&self, bytes: &[u8]) -> u128 {
        self.0.hash(bytes).as_u128() | tagged(DIGEST, 0)
    }

    /// Ends with a byte that UTF-8 never holds, and so differs from the digest of any text.
    fn digest_wide(&self, kind: u8, bits: u128) -> u128 {
        let mut bytes = [0xff; 18];
        bytes[0] = kind;
        bytes[1..17].copy_from_slice(&bits.to_le_bytes());
        self.digest(&bytes)
    }
}

#[inline]
fn tagged(tag: u8, bits: u128) -> u128 {
    u128::from(tag) << 120 | bits
}

/// Every byte of a short text, by two loads that may overlap. A copy would be a call to `memcpy`.
#[inline]
fn pack(text: &[u8]) -> u128 {
    let (low, high) = if let Some((&first, &last)) = text.first_chunk().zip(text.last_chunk()) {
        (u64::from_le_bytes(first), u64::from_le_bytes(last) >> 8)
    } else if let Some((&first, &last)) = text.first_chunk().zip(text.last_chunk()) {
        (u32::from_le_bytes(first).into(), u32::from_le_bytes(last).into())
    } else {
        (text.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte)), 0)
    };
    u128::from(high) << 64 | u128::from(low)
}

// The top byte: a text's length, or one of these.
const MAX_TEXT: usize = 15;
const UNSIGNED: u8 = 16;
const NEGATIVE: u8 = 17;
const IPV4: u8 = 18;
/// Every public IPv6 address is in 2000::/3, so its own first byte serves.
const GLOBAL_IPV6: std::ops::Range<u8> = 0x20..0x40;
const DIGEST: u8 = 0x80;
