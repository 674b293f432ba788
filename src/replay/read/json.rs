//! JSON lines. A nested value's field is its keys with dots between, such as `request.remote_ip`.

use std::{borrow::Cow, fmt};

use serde::{
    Deserialize,
    de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor},
};
use serde_json::{Map, Value, value::RawValue};

use super::record::Record;

/// Picks the wanted values out of a line, and builds nothing for the rest.
pub(super) struct Json {
    wanted: Vec<(String, usize)>,
}

impl Json {
    pub(super) fn new(names: &[String], record: &Record) -> Self {
        let fields = names.iter().cloned().zip(0..);
        Self { wanted: fields.filter(|&(_, field)| record.wants(field)).collect() }
    }

    pub(super) fn split(&self, line: &[u8], record: &mut Record) -> Option<()> {
        parse(line, |text| {
            let mut reader = serde_json::Deserializer::from_str(text);
            Object { wanted: &self.wanted, path: "", record }.deserialize(&mut reader)?;
            reader.end()
        })
    }
}

/// Whether a file's first line opens an array or an indented object.
pub(super) fn opens_document(line: &[u8]) -> bool {
    match line.trim_ascii() {
        b"[" | b"{" => true,
        [b'[', rest @ ..] => rest.trim_ascii_start().starts_with(b"{"),
        _ => false,
    }
}

/// The names of the fields in `lines`, each once.
pub(super) fn names<'a>(lines: impl Iterator<Item = &'a [u8]>, most: usize) -> Vec<String> {
    let mut names = Vec::new();
    for object in lines.filter_map(|line| parse(line, |text| serde_json::from_str(text))) {
        add_names(&object, "", most, &mut names);
    }
    names
}

fn add_names(object: &Map<String, Value>, path: &str, most: usize, names: &mut Vec<String>) {
    for (key, value) in object {
        let name = format!("{path}{key}");
        match value {
            Value::Object(inner) => add_names(inner, &format!("{name}."), most, names),
            _ if names.len() < most && !names.contains(&name) => names.push(name),
            _ => {}
        }
    }
}

fn parse<T>(line: &[u8], mut read: impl FnMut(&str) -> serde_json::Result<T>) -> Option<T> {
    let line = line.trim_ascii();
    let line = line.strip_suffix(b",").unwrap_or(line);
    let text = str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::from);
    // Unless told `escape=json`, nginx writes a quote as \x22.
    read(&text).or_else(|_| read(&text.replace("\\x", "\\u00"))).ok()
}

/// An object whose fields' names all start with `path`.
struct Object<'a> {
    wanted: &'a [(String, usize)],
    path: &'a str,
    record: &'a mut Record,
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> DeserializeSeed<'de> for Object<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        if self.path.is_empty() { from.deserialize_map(self) } else { from.deserialize_any(self) }
    }
}

impl<'de> Visitor<'de> for Object<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(Text(key)) = map.next_key()? {
            let found = self.wanted.iter().find_map(|(name, field)| {
                let rest = name.get(self.path.len()..)?.strip_prefix(&*key)?;
                let matches =
                    (rest.is_empty() || rest.starts_with('.')) && name.starts_with(self.path);
                matches.then_some((name, *field, rest.len()))
            });
            match found {
                Some((_, field, 0)) => set(self.record, field, map.next_value()?),
                Some((name, _, rest)) => {
                    let (wanted, path) = (self.wanted, &name[..=name.len() - rest]);
                    map.next_value_seed(Object { wanted, path, record: self.record })?;
                }
                None => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }

    /// Other lines have an object here, and this one has none.
    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E>(self, _: &str) -> Result<(), E> {
        Ok(())
    }
}

/// Numbers keep their digits. A list, such as Caddy's header lines, is joined with commas.
fn set(record: &mut Record, field: usize, value: &RawValue) {
    let json = value.get();
    let text = match json.as_bytes().first() {
        Some(b'"') if json.contains('\\') => {
            serde_json::from_str::<String>(json).ok().map(Cow::from)
        }
        Some(b'[') => {
            serde_json::from_str::<Vec<String>>(json).ok().map(|list| list.join(", ").into())
        }
        Some(b'n' | b'{') => None,
        _ => Some(json.into()),
    };
    record.set(field, text.unwrap_or_default().as_bytes());
}
