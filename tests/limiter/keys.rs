use std::{
    collections::HashSet,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
};

use ratelab::{Key, KeyId};

use crate::{policy, stopped};

#[test]
fn one_value_is_one_key_whatever_its_type() {
    let (limiter, _) = stopped(policy("10/1h"));
    let (text, address) = ("alice", Ipv4Addr::new(192, 0, 2, 1));
    _ = (limiter.check(text), limiter.check(&text), limiter.check(&text.to_owned()));
    _ = (limiter.check(&7), limiter.check(&7_u8), limiter.check(&7_u128));
    _ = (limiter.check(&address), limiter.check(&IpAddr::V4(address)));
    _ = limiter.check(&address.to_ipv6_mapped());
    for key in [text.id(), 7.id(), address.id()] {
        assert_eq!(limiter.peek(&key).remaining(), 7, "{key}");
    }
}

#[test]
fn keys_that_differ_in_one_bit_or_in_kind_never_share_a_quota() {
    let mut keys = HashSet::new();
    for length in 0..40 {
        for (at, byte) in (0..=length).flat_map(|at| [(at, 1), (at, 0x7f)]) {
            let bytes = (0..length).map(|index| if index == at { byte } else { 0 });
            keys.insert(KeyId::Text(bytes.map(char::from).collect()));
        }
    }
    let bits = (0..128).flat_map(|bit| [1_u128 << bit, !(1 << bit), (1 << bit) ^ (0x2001 << 112)]);
    for bits in bits.chain([0, u128::MAX]) {
        let (v4, v6) = (Ipv4Addr::from(bits as u32), Ipv6Addr::from(bits));
        keys.extend([bits.id(), v4.id(), v6.id()].map(KeyId::into_owned));
        keys.extend([bits.to_string(), v4.to_string()].map(|text| KeyId::Text(text.into())));
    }
    let (limiter, _) = stopped(policy("1/1h"));
    for first_time in [true, false] {
        for key in &keys {
            assert_eq!(limiter.check(key).is_allowed(), first_time, "{key:?}");
        }
    }
    assert_eq!(keys.iter().map(KeyId::to_string).collect::<HashSet<_>>().len(), keys.len());
}
