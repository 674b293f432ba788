use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use ratelab::http::AddressRule;

use crate::garble::garble;

fn behind_proxies() -> AddressRule {
    AddressRule::new().trust_proxy("10.0.0.0/8").unwrap().trust_proxy("fd00::1").unwrap()
}

fn forwarded(peer: &str, lines: &[&str]) -> String {
    let key = behind_proxies().forwarded(peer.parse().unwrap(), lines);
    key.map_or_else(|error| error.to_string(), |key| key.to_string())
}

#[test]
fn a_forwarded_client_is_the_first_untrusted_hop_from_the_right() {
    for (peer, lines, key) in [
        ("10.0.0.1", &["192.0.2.66, 203.0.113.7"][..], "203.0.113.7"),
        ("198.51.100.1", &["192.0.2.66, 203.0.113.7"], "198.51.100.1"),
        ("10.0.0.1", &["203.0.113.7:50001"], "203.0.113.7"),
        ("10.0.0.1", &["203.0.113.7:50002"], "203.0.113.7"),
        ("10.0.0.1", &["192.0.2.66", "203.0.113.7, 10.0.0.2", "10.0.0.3"], "203.0.113.7"),
        ("::ffff:10.0.0.1", &["203.0.113.7,::ffff:10.0.0.2"], "203.0.113.7"),
        ("fd00::1", &["[2001:db8::1]:443"], "2001:db8::/56"),
        ("fd00::2", &["203.0.113.7"], "fd00::/56"),
        ("10.0.0.1", &["nonsense,\t203.0.113.7 , ,"], "203.0.113.7"),
        ("10.0.0.1", &["10.0.0.3, 10.0.0.2"], "10.0.0.3"),
        ("10.0.0.1", &[], "10.0.0.1"),
        ("10.0.0.1", &["203.0.113.7, unknown"], "\"unknown\" is not an IP address"),
    ] {
        assert_eq!(forwarded(peer, lines), key, "{peer} {lines:?}");
    }
}

#[test]
fn an_ipv6_client_is_a_56_and_a_mapped_one_is_ipv4() {
    for (address, key) in [
        ("2001:db8:0:1::1", "2001:db8::/56"),
        ("2001:db8:0:ff::2", "2001:db8::/56"),
        ("2001:db8:0:100::1", "2001:db8:0:100::/56"),
        ("::ffff:192.0.2.1", "192.0.2.1"),
        ("::ffff:192.0.2.2", "192.0.2.2"),
        ("[::ffff:c000:201]:80", "192.0.2.1"),
        (" [2001:DB8::1] ", "2001:db8::/56"),
        ("fe80::1%eth0", "fe80::/56"),
        ("[fe80::1%eth0]:80", "fe80::/56"),
    ] {
        assert_eq!(AddressRule::new().parse(address).unwrap().to_string(), key);
    }
}

#[test]
fn the_ipv6_prefix_can_be_set() {
    for (bits, key) in [(1, "::/1"), (64, "2001:db8:0:1::/64"), (128, "2001:db8:0:1::1")] {
        let rule = AddressRule::new().with_ipv6_prefix(bits).unwrap();
        assert_eq!(rule.parse("2001:db8:0:1::1").unwrap().to_string(), key);
    }
}

#[test]
fn bad_settings_and_addresses_are_errors_that_quote_them() {
    for bits in [0, 129] {
        assert_eq!(
            AddressRule::new().with_ipv6_prefix(bits).unwrap_err().value(),
            bits.to_string()
        );
    }
    for network in ["", "10.0.0.0/33", "10.0.0/8", "localhost"] {
        assert_eq!(AddressRule::new().trust_proxy(network).unwrap_err().value(), network);
    }
    for address in ["", "-", "1.2.3", "1.2.3.4:", "1.2.3.4:65536", "[1.2.3.4]", "[::1", "[::1]x"] {
        let error = AddressRule::new().parse(address).unwrap_err();
        assert_eq!(error.to_string(), format!("\"{address}\" is not an IP address"));
    }
}

#[test]
fn nothing_that_a_client_writes_changes_the_key_that_its_proxy_appends() {
    let (mut rng, rule) = (fastrand::Rng::with_seed(1), behind_proxies());
    let pieces =
        [",", " ", ":", "::", "[", "]", "%", ".", "10.0.0.9", "ffff", "é", "\0", "\"", "\r\n"];
    let (proxy, mut understood) = ("10.0.0.1".parse().unwrap(), 0);
    for _ in 0..20_000 {
        let mut header = garble(&mut rng, "192.0.2.66:80, [2001:db8::1%2]:443, 10.0.0.2", &pieces);
        match rule.forwarded(proxy, [&header]) {
            Ok(_) => understood += 1,
            Err(error) => {
                assert!(error.to_string().bytes().all(|byte| (b' '..=b'~').contains(&byte)))
            }
        }
        let client: IpAddr = match rng.bool() {
            true => Ipv4Addr::from(rng.u32(11 << 24..)).into(),
            false => Ipv6Addr::from(rng.u128(..)).into(),
        };
        let written = [client.to_string(), SocketAddr::new(client, rng.u16(..)).to_string()];
        header.extend(format!(",{}", rng.choice(written).unwrap()).bytes());
        assert_eq!(rule.forwarded(proxy, [&header]), Ok(rule.key(client)));
    }
    assert!((2000..18_000).contains(&understood), "{understood}");
}
