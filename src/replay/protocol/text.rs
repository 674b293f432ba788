//! Settings travel as their text, so that the receiver validates them like any other.

pub(super) mod algorithm {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    use crate::Algorithm;

    pub fn serialize<S: Serializer>(algorithm: &Algorithm, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(algorithm.name())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Algorithm, D::Error> {
        String::deserialize(from)?.parse().map_err(Error::custom)
    }
}

pub(super) mod policies {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    use crate::{Policy, SettingError};

    /// The first limit, the others and the ban.
    type Parts = (String, Vec<String>, Option<String>);

    pub fn serialize<S: Serializer>(policies: &[Policy], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(policies.iter().map(|policy| -> Parts {
            let others = policy.limits()[1..].iter().map(ToString::to_string).collect();
            (policy.limits()[0].to_string(), others, policy.ban().map(|ban| ban.to_string()))
        }))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Policy>, D::Error> {
        let policies = Vec::<Parts>::deserialize(from)?.into_iter().map(assemble);
        policies.collect::<Result<_, _>>().map_err(Error::custom)
    }

    fn assemble((first, others, ban): Parts) -> Result<Policy, SettingError> {
        let mut policy = Policy::new(first.parse()?);
        for limit in others {
            policy = policy.and(limit.parse()?)?;
        }
        Ok(match ban {
            Some(ban) => policy.with_ban(ban.parse()?),
            None => policy,
        })
    }
}
