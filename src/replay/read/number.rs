//! Decimal numbers, read exactly: a float would move a Unix time by hundreds of nanoseconds.

/// `digits` times ten to the power of `exponent`.
#[derive(Clone, Copy)]
struct Decimal {
    digits: u64,
    exponent: i32,
}

impl Decimal {
    /// Reads `12`, `12.5` or `1.25e+01`. Digits past the nineteenth count as zeros.
    #[inline]
    fn parse(text: &[u8]) -> Option<Self> {
        text.first().filter(|byte| byte.is_ascii_digit())?;
        let (mut number, mut in_fraction) = (Self { digits: 0, exponent: 0 }, false);
        for (index, &byte) in text.iter().enumerate() {
            match byte {
                b'0'..=b'9' if number.digits < 10_u64.pow(18) => {
                    number.digits = number.digits * 10 + u64::from(byte - b'0');
                    number.exponent -= i32::from(in_fraction);
                }
                b'0'..=b'9' => number.exponent += i32::from(!in_fraction),
                b'.' if !in_fraction => in_fraction = true,
                b'e' | b'E' => {
                    let exponent: i8 = str::from_utf8(&text[index + 1..]).ok()?.parse().ok()?;
                    number.exponent += i32::from(exponent);
                    break;
                }
                _ => return None,
            }
        }
        Some(number)
    }

    /// The number times ten to the power of `shift`, rounded down.
    #[inline]
    fn scaled(self, shift: i32) -> Option<u64> {
        let power = 10_u64.checked_pow((self.exponent + shift).unsigned_abs())?;
        if self.exponent + shift < 0 {
            Some(self.digits / power)
        } else {
            self.digits.checked_mul(power)
        }
    }
}

pub(super) fn is_number(text: &[u8]) -> bool {
    Decimal::parse(text).is_some()
}

/// Unix seconds, milliseconds, microseconds or nanoseconds, in nanoseconds.
///
/// Times from 1973 on have 9 or 10 whole digits as seconds, so the digits tell the unit. A time
/// that a spreadsheet rounded to `1.7E+09` is refused.
#[inline]
pub(super) fn unix_time(text: &[u8]) -> Option<u64> {
    let number = Decimal::parse(text)?;
    let shift = match number.digits.checked_ilog10()? as i32 + 1 + number.exponent {
        9 | 10 => 9,
        12 | 13 => 6,
        15 | 16 => 3,
        18 | 19 => 0,
        _ => return None,
    };
    // A float drops trailing zeros, so a few missing digits are no sign of rounding.
    (number.digits >= 1_000_000).then(|| number.scaled(shift))?
}

/// Why a value is no cost.
pub(super) enum NoCost {
    /// It is missing, or is a word such as `n/a`.
    NotANumber,
    /// It is a number, but dropping or guessing it would skew the answer.
    NotWhole,
}

/// A whole number, also as `12.0` or `1.2e1`. Logs write a size of nothing as `-`.
#[inline]
pub(super) fn cost(text: &[u8]) -> Result<u32, NoCost> {
    match text {
        b"-" => Ok(0),
        // One thousand in much of the world.
        [b'1'..=b'9', .., b'.', b'0', b'0', b'0'] if text.len() <= 7 => Err(NoCost::NotWhole),
        [b'0'..=b'9', ..] | [b'-' | b'.', b'0'..=b'9', ..] => {
            let whole = Decimal::parse(text).and_then(|number| {
                let whole = number.scaled(0)?;
                let back = Decimal { digits: whole, exponent: 0 }.scaled(-number.exponent)?;
                u32::try_from(whole).ok().filter(|_| back == number.digits)
            });
            whole.ok_or(NoCost::NotWhole)
        }
        _ => Err(NoCost::NotANumber),
    }
}
