use std::fmt;

/// A setting that cannot be used. Its message names the field, the value and the expected form.
///
/// ```
/// let error = "fixed-window:0/1s".parse::<ratelab::Limit>().unwrap_err();
/// assert_eq!((error.field(), error.value()), ("count", "0"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SettingError {
    field: &'static str,
    value: String,
    expected: &'static str,
    whole_text: Option<String>,
}

impl SettingError {
    pub(crate) fn new(
        field: &'static str,
        value: impl fmt::Display,
        expected: &'static str,
    ) -> Self {
        Self { field, value: value.to_string(), expected, whole_text: None }
    }

    /// Also quotes the longer text that the value came from.
    pub(crate) fn within(self, text: &str) -> Self {
        Self { whole_text: (text != self.value).then(|| text.to_owned()), ..self }
    }

    /// Names the field as its caller knows it: a period may be a window or a ban's length.
    pub(crate) fn named(self, field: &'static str) -> Self {
        Self { field, ..self }
    }

    /// The name of the setting at fault.
    pub fn field(&self) -> &str {
        self.field
    }

    /// The value that it was given.
    pub fn value(&self) -> &str {
        &self.value
    }
}

impl fmt::Display for SettingError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "invalid {} \"{}\"", self.field, self.value)?;
        if let Some(text) = &self.whole_text {
            write!(f, " in \"{text}\"")?;
        }
        write!(f, ": expected {}", self.expected)
    }
}

impl std::error::Error for SettingError {}
