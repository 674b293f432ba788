//! Validated settings. Each parses from text and prints back in the same form.

mod ban;
mod error;
mod limit;
pub(crate) mod period;
mod rate;

pub use ban::Ban;
pub use error::SettingError;
pub use limit::{Algorithm, Limit};
pub use period::Period;
pub use rate::Rate;

/// Reads plain digits. `u64::from_str` alone would let a sign through.
pub(crate) fn whole_number(text: &str) -> Option<u64> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}

/// Splits `100/1m,size=20` into `100/1m` and the value of its one option.
fn split_option<'a>(
    text: &'a str,
    name: &str,
    expected: &'static str,
) -> Result<(&'a str, Option<&'a str>), SettingError> {
    let Some((main, option)) = text.split_once(',') else { return Ok((text, None)) };
    match option.split_once('=') {
        Some((found, value)) if found.trim() == name => Ok((main, Some(value.trim()))),
        _ => Err(SettingError::new("option", option, expected).within(text)),
    }
}
