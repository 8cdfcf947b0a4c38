//! ISO 8601 dates and times, as seconds since 1970. Without an offset a time counts as UTC.

use super::Decimal;

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn eat(&mut self, any_of: &[u8]) -> Option<u8> {
        let (byte, rest) = self.0.split_first().filter(|(byte, _)| any_of.iter().any(|other| other == *byte))?;
        self.0 = rest;
        Some(*byte)
    }

    fn digit(&mut self) -> Option<i32> {
        self.eat(b"0123456789").map(|digit| i32::from(digit - b'0'))
    }

    fn field(&mut self, width: usize, highest: i32) -> Option<i32> {
        (0..width).try_fold(0, |value, _| Some(value * 10 + self.digit()?)).filter(|value| *value <= highest)
    }

    fn field_after(&mut self, separator: u8, highest: i32) -> Option<i32> {
        self.eat(&[separator])?;
        self.field(2, highest)
    }
}

pub(super) fn parse(text: &[u8]) -> Option<Decimal> {
    let mut text = Reader(text);
    let days = days(text.field(4, 9999)?, text.field_after(b'-', 12)?, text.field_after(b'-', 31)?)?;
    let (mut seconds, mut micros) = (0, 0);
    if text.eat(b"Tt ").is_some() {
        seconds = text.field(2, 23)? * 3600 + text.field_after(b':', 59)? * 60;
        if text.eat(b":").is_some() {
            seconds += text.field(2, 59)?;
            if text.eat(b".").is_some() {
                let mut scale = 100_000;
                while let Some(digit) = text.digit() {
                    (micros, scale) = (micros + digit * scale, scale / 10);
                }
            }
        }
        if let Some(sign @ (b'+' | b'-')) = text.eat(b"+-Zz") {
            let offset = text.field(2, 23)? * 3600 + text.field_after(b':', 59)? * 60;
            seconds += if sign == b'+' { -offset } else { offset };
        }
    }
    let micros = (i64::from(days) * 86_400 + i64::from(seconds)) * 1_000_000 + i64::from(micros);
    text.0.is_empty().then_some(Decimal::new(micros, -6))
}

fn days(year: i32, month: i32, day: i32) -> Option<i32> {
    // Years are counted from March, which puts the leap day last.
    let first_of = |month: i32| {
        let (year, month) = if month > 2 { (year + 400, month - 3) } else { (year + 399, month + 9) };
        year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5
    };
    const EPOCH: i32 = 719_468 + 146_097;
    (month > 0 && day > 0 && day <= first_of(month + 1) - first_of(month)).then(|| first_of(month) + day - 1 - EPOCH)
}
