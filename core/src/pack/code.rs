//! The instructions that conditions compile to. They work on a stack of values.

use zerocopy::little_endian::U32;
use zerocopy::{Immutable, IntoBytes, KnownLayout, TryFromBytes, Unaligned};

use super::format::{tag, tagged};

/// How many values an expression may have on the stack.
pub const MAX_STACK: usize = 24;

tagged! {
    /// An operation and its operand.
    #[allow(missing_docs)]
    pub struct Instruction {
        pub op: Op,
        pub operand: U32,
    }
}

/// What the gate hands to an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// The call's arguments.
    Args,
    /// The result as it came.
    Text,
    /// The result, if it is JSON.
    Result,
    /// The part of the result that matters.
    Payload,
    /// The item of an `each`, or the key of the row that a lookup is for.
    Item,
    /// The item's position, or its key in a map.
    Index,
}

/// Which calls of the batch count as done when a variable is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// None.
    Before,
    /// All but the one being checked.
    After,
    /// All.
    Final,
}

impl View {
    /// The operand of [`Op::Load`], [`Op::Row`], [`Op::HasRow`] and [`Op::Keys`].
    pub fn operand(self, variable: u32) -> u32 {
        variable << 2 | self as u32
    }

    pub(crate) fn decode(operand: u32) -> (Self, u32) {
        let view = match operand & 3 {
            0 => Self::Before,
            1 => Self::After,
            _ => Self::Final,
        };
        (view, operand >> 2)
    }
}

tag! {
    /// An operation. Unless it says otherwise, it replaces its arguments with its result, and an unknown argument
    /// makes the result unknown.
    #[allow(missing_docs)]
    pub enum Op {
        /// Ends the expression.
        Return,
        /// Pushes the JSON value at this offset of the text.
        Constant,
        /// Pushes an [`Input`].
        Input,
        /// Pushes the value in this slot of the stack.
        Local,
        /// Drops this many values from under the top one.
        Slide,
        Jump,
        /// Pops a condition and jumps if it is false.
        Branch,
        /// These three jump on the top value and leave it there.
        SkipIfTrue,
        SkipIfFalse,
        SkipIfUnknown,

        /// Pushes a variable.
        Load,
        /// Key to row.
        Row,
        /// Key to whether the table has it.
        HasRow,
        /// Pushes the list of a complete table's keys.
        Keys,

        /// Collection to cursor.
        Iterate,
        /// With a cursor and a total on top, pushes the next item or key, or jumps.
        Next,
        /// Pops a new total and the item, and stores the total.
        Fold,
        /// Pushes an open list (operand `[`) or object (operand `{`).
        Open,
        /// Open list and item.
        Append,
        /// Open list, item and whether to append it.
        AppendIf,
        /// Open object, key and value. With operand 1 an unknown value is written as `null`.
        Put,
        Close,

        /// Three-valued: `false && unknown` is false.
        And,
        Or,
        Not,
        /// Unknown unless the value has one of the [`types`](super::format::types) in the operand.
        Expect,
        /// True, if the value is known.
        Known,
        /// The member whose key is the JSON string at this offset of the text.
        Field,
        Size,
        /// ISO 8601 text to seconds.
        Timestamp,

        Equal,
        Less,
        Greater,
        /// Also joins strings.
        Add,
        Subtract,
        Multiply,
        Remainder,
        /// Collection and key or position.
        Index,
        /// Object and key.
        Has,
        /// Item and list, or key and object.
        In,
        /// List and item.
        IndexOf,
        StartsWith,
        EndsWith,
        Contains,
    }
}
