use super::{delimited::Delimited, json::Json, record::Record, spaced};

/// A way to cut lines into fields.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Json,
    Combined,
    Delimited(u8),
    Whole,
    Spaced,
}

/// What a line turned out to be.
pub(super) enum Split {
    /// Its values are in the record.
    Done,
    Blank,
    /// A quoted value goes on in the next line, after this many bytes of its row.
    Unfinished {
        bytes: usize,
    },
    Malformed(&'static str),
}

/// A layout at work on one file.
pub(super) enum Splitter {
    Json(Json),
    Combined,
    Delimited(Delimited),
    Whole,
    Spaced,
}

impl Splitter {
    /// A splitter that fills `record`. `header` is the number of columns, if a header gave it.
    pub(super) fn new(
        layout: Layout,
        names: &[String],
        header: Option<usize>,
        record: &Record,
    ) -> Self {
        match layout {
            Layout::Json => Self::Json(Json::new(names, record)),
            Layout::Combined => Self::Combined,
            Layout::Delimited(delimiter) => Self::Delimited(Delimited::new(delimiter, header)),
            Layout::Whole => Self::Whole,
            Layout::Spaced => Self::Spaced,
        }
    }

    #[inline]
    pub(super) fn split(&mut self, line: &[u8], record: &mut Record) -> Split {
        record.clear();
        let or_else =
            |split: Option<()>, reason| split.map_or(Split::Malformed(reason), |()| Split::Done);
        match self {
            Self::Delimited(delimited) => return delimited.split(line, record),
            _ if line.is_empty() => return Split::Blank,
            Self::Json(json) => {
                return or_else(json.split(line, record), "it is not a JSON object");
            }
            Self::Combined => {
                return or_else(
                    spaced::split_combined(line, record),
                    "it has no client and [time]",
                );
            }
            Self::Whole => record.set(0, line),
            Self::Spaced => spaced::split(line, 0, record),
        }
        Split::Done
    }
}
