//! What logs call their fields.

/// What a field can be for.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Time,
    /// The address that connected.
    Peer,
    /// A client that is no address.
    Identity,
    Forwarded,
    Path,
    Cost,
}

impl Role {
    /// How good a name is for this role, 0 being the best. Case and punctuation do not count, and a
    /// nested field may go by its last key.
    pub(super) fn rank(self, name: &str) -> Option<usize> {
        let position = |name: &str| {
            let plain = plain(name);
            self.names().split_whitespace().position(|known| known == plain)
        };
        let nested = || Some(position(name.rsplit_once('.')?.1)? * 2 + 1);
        position(name).map(|position| position * 2).or_else(nested)
    }

    fn names(self) -> &'static str {
        match self {
            Self::Time => {
                "msec timestamp ts time datetime timeiso8601 timelocal starttime startutc \
                 edgestarttimestamp eventtime requesttime date createdat"
            }
            Self::Peer => {
                "client clientip clientaddr clientaddress clientipaddress remoteip remoteaddr \
                 remoteaddress ip ipaddress cip sourceip srcip clienthost remotehost address"
            }
            Self::Identity => {
                "clientid clientname apikey userid user username key tenant tenantid customer \
                 customerid account accountid caller consumer"
            }
            Self::Forwarded => "forwarded xforwardedfor httpxforwardedfor forwardedfor xff",
            Self::Path => {
                "path requestpath uri requesturi url requesturl csuristem clientrequesturi \
                 endpoint route request"
            }
            Self::Cost => "cost",
        }
    }
}

pub(super) fn is_known(name: &[u8]) -> bool {
    let name = String::from_utf8_lossy(name);
    let roles = [Role::Time, Role::Peer, Role::Identity, Role::Forwarded, Role::Path, Role::Cost];
    roles.into_iter().any(|role| role.rank(&name).is_some())
}

/// Whether an address under this name is the server's own.
pub(super) fn is_server(name: &str) -> bool {
    let name = plain(name);
    let words = ["server", "upstream", "target", "backend", "dest", "dst", "local"];
    words.iter().any(|word| name.contains(word))
        || name.starts_with("host")
        || name.ends_with("host")
        || name == "sip"
}

/// Names for at least `width` fields, all different: a field with none goes by its position.
pub(super) fn complete(mut names: Vec<String>, width: usize) -> Vec<String> {
    names.resize(names.len().max(width), String::new());
    for field in 0..names.len() {
        if names[field].is_empty() || names[..field].contains(&names[field]) {
            names[field] = format!("column {}", field + 1);
        }
    }
    names
}

/// A log's bytes as text that cannot steer a terminal.
pub(in crate::replay) fn shown(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            if character.is_control() {
                text.extend(character.escape_default())
            } else {
                text.push(character)
            }
        }
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}

/// The start of a value or a line, for a message.
pub(super) fn excerpt(bytes: &[u8]) -> String {
    const LENGTH: usize = 160;
    let end = (LENGTH..bytes.len().min(LENGTH + 4)).find(|&at| bytes[at] & 0xC0 != 0x80);
    match end {
        None if bytes.len() < LENGTH + 4 => shown(bytes),
        _ => shown(&bytes[..end.unwrap_or(LENGTH)]) + "…",
    }
}

fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|one| one.to_ascii_lowercase()).collect()
}
