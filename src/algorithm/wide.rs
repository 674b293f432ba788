//! A count times a window can pass 64 bits, but seldom does, and 128-bit division is slow.

#[inline]
pub(super) fn product(a: u64, b: u64) -> u128 {
    // WebAssembly has no widening multiply, and calls a function for one.
    if cfg!(target_arch = "wasm32") && a.leading_zeros() + b.leading_zeros() >= 64 {
        return u128::from(a * b);
    }
    u128::from(a) * u128::from(b)
}

/// Rounds down, and saturates.
#[inline(always)]
pub(super) fn div_floor(dividend: u128, divisor: u64) -> u64 {
    match u64::try_from(dividend) {
        Ok(narrow) => narrow / divisor,
        Err(_) => div_wide(dividend, divisor),
    }
}

#[cold]
fn div_wide(dividend: u128, divisor: u64) -> u64 {
    u64::try_from(dividend / u128::from(divisor)).unwrap_or(u64::MAX)
}

/// Rounds up, and saturates.
#[inline(always)]
pub(super) fn div_ceil(dividend: u128, divisor: u64) -> u64 {
    div_floor(dividend.saturating_add(u128::from(divisor - 1)), divisor)
}
