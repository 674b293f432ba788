//! What a whole log's dates show: whether 01/02 is in January, and whether times have a zone.

use super::{
    names::excerpt,
    time::{Order, Time},
};
use crate::replay::protocol::DateOrder;

#[derive(Default)]
pub(super) struct Dates {
    /// The order, once the user or a date has settled it.
    settled: Option<DateOrder>,
    /// Where the first date stands that needs the order.
    ambiguous: Option<String>,
    pub(super) some_lack_a_zone: bool,
}

impl Dates {
    pub(super) fn new(settled: Option<DateOrder>) -> Self {
        Self { settled, ..Self::default() }
    }

    /// The order to read in. Until it is settled, day first is tried.
    pub(super) fn order(&self) -> DateOrder {
        self.settled.unwrap_or(DateOrder::DayFirst)
    }

    /// Fails if the date goes against the order being read in.
    #[inline]
    pub(super) fn note(
        &mut self,
        time: Time,
        file: &str,
        line: u64,
        text: &[u8],
    ) -> Result<(), String> {
        self.some_lack_a_zone |= !time.has_zone;
        match time.order {
            Order::Ambiguous if self.ambiguous.is_none() => {
                self.ambiguous = Some(format!("{file} line {line}: \"{}\"", excerpt(text)));
            }
            Order::Proves(order) => {
                let read_in = self.order();
                self.settled.get_or_insert(order);
                if order != read_in {
                    let (found, other) = (first_part(order), first_part(read_in));
                    let text = excerpt(text);
                    return Err(format!(
                        "\"{text}\" on line {line} has the {found} first, but the log is being \
                         read with the {other} first"
                    ));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Why the dates cannot be trusted, if nothing has settled their order and it matters.
    pub(super) fn doubt(&self) -> Option<String> {
        let date = self.ambiguous.as_ref().filter(|_| self.settled.is_none())?;
        Some(format!(
            "{date} is ambiguous: no date in the log shows whether the day or the month comes \
             first. Choose the date order."
        ))
    }
}

fn first_part(order: DateOrder) -> &'static str {
    match order {
        DateOrder::DayFirst => "day",
        DateOrder::MonthFirst => "month",
    }
}
