//! Equality of values, whatever their key order, white space, escapes and number spelling.

use super::scan::byte;
use super::{Json, Kind, MAX_DEPTH};
use crate::budget::{Budget, Spent};
use crate::hash::mix;

/// Walks `left` in text order, and finds each value's partner in `right`.
pub(crate) fn equal(mut left: Json<'_>, mut right: Json<'_>, budget: &mut Budget) -> Result<bool, Spent> {
    // Per open container of `right`: an object's start, or in an array the end of the last item compared.
    let mut partners = [0u32; MAX_DEPTH];
    let (mut objects, mut depth) = (0u32, 0usize);
    loop {
        let mut at = left.end();
        budget.spend(at - left.at + right.end() - right.at)?;
        let same = left.kind() == right.kind()
            && match left.kind() {
                Kind::Number => left.number().compare(&right.number()).is_eq(),
                Kind::String => left.string().equals(right.string()),
                Kind::Array | Kind::Object => left.count() == right.count(),
                Kind::Null | Kind::False | Kind::True => true,
            };
        if !same {
            return Ok(false);
        }
        if left.is_container() {
            let is_object = left.kind() == Kind::Object;
            *partners.get_mut(depth).ok_or(Spent)? = (right.at + usize::from(!is_object)) as u32;
            (objects, depth, at) = (objects << 1 | u32::from(is_object), depth + 1, left.at + 1);
        }
        left = loop {
            if depth == 0 {
                return Ok(true);
            }
            if let Some(next) = left.seek(at) {
                break next;
            }
            (objects, depth, at) = (objects >> 1, depth - 1, super::scan::space(left.text, at) + 1);
        };
        let partner = partners.get_mut(depth - 1).ok_or(Spent)?;
        let pair = if objects & 1 == 1 {
            left.next().zip(right.moved(*partner as usize).member(left.string()))
        } else {
            Some(left).zip(right.seek(*partner as usize))
        };
        let Some(pair) = pair else { return Ok(false) };
        (left, right) = pair;
        budget.spend(right.at.saturating_sub(*partner as usize))?;
        if objects & 1 == 0 {
            *partner = right.end() as u32;
        }
    }
}

/// A hash on which equal values agree: the sum, over all values inside, of a hash of path and content.
pub(crate) fn fingerprint(root: Json<'_>) -> u64 {
    // Per open container, the path to its next child: fixed for objects, counting for arrays.
    let mut paths = [0u32; MAX_DEPTH];
    let (mut objects, mut depth, mut path, mut sum, mut value) = (0u32, 0usize, 0u64, 0u64, root);
    loop {
        let content = match value.kind() {
            Kind::String => value.string().hash(),
            Kind::Number => {
                let number = value.number();
                let start = mix(number.highest as u64, u64::from(number.negative));
                number.each_digit().fold(start, |state, digit| mix(state, u64::from(digit)))
            }
            _ => 0,
        };
        sum = sum.wrapping_add(mix(mix(path, u64::from(value.kind() as u8)), content));
        let mut at = match paths.get_mut(depth).filter(|_| value.is_container()) {
            Some(slot) => {
                *slot = mix(path, 1) as u32;
                (objects, depth) = (objects << 1 | u32::from(byte(value.text, value.at) == b'{'), depth + 1);
                value.at + 1
            }
            None => value.end(),
        };
        value = loop {
            if depth == 0 {
                return sum;
            }
            if let Some(next) = value.seek(at) {
                break next;
            }
            (objects, depth, at) = (objects >> 1, depth - 1, super::scan::space(value.text, at) + 1);
        };
        let Some(parent) = paths.get_mut(depth - 1) else { return sum };
        path = u64::from(*parent);
        if objects & 1 == 1 {
            path = mix(path, value.string().hash());
            value = value.next().unwrap_or(value);
        } else {
            *parent = parent.wrapping_add(1);
        }
    }
}
