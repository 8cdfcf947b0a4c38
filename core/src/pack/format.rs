//! The layout of a pack, shared by the compiler that writes it and the core that reads it in place.
//!
//! A pack is a [`Header`] and then tables of fixed-width, little-endian records without alignment, in the order of
//! [`Tables`]. Records refer to each other by index, and to text by [`Span`].

use zerocopy::little_endian::{I32, U16, U32};
use zerocopy::{Immutable, IntoBytes, KnownLayout, TryFromBytes, Unaligned};

pub use super::code::{Input, Instruction, MAX_STACK, Op, Spoken, View};
pub use super::phrases::{Phrase, WordList};
pub use super::words::*;
pub use crate::language::Topics;
use crate::memory::record;

/// The first bytes of every pack.
pub const MAGIC: [u8; 4] = *b"GGPK";
/// The one format version that this core reads.
pub const VERSION: u32 = 1;
/// A pack, and each part of a gate's memory, has fewer bytes than this.
pub const MAX_BYTES: usize = 1 << 24;
/// An absent index or address.
pub const NONE: u32 = u32::MAX;
/// The schema node that admits everything.
pub const ANY: u32 = 0;
/// The schema node that admits nothing.
pub const NEVER: u32 = 1;
/// A batch's calls are tracked in 64-bit sets.
pub const MAX_BATCH: usize = 64;
/// As the [`Rule::warning`] of a confirmation: what else counts as a yes may cover several calls of the tool.
pub const MANY_CALLS: u8 = 0;
/// A tool's effects are tracked in 32-bit sets.
pub const MAX_EFFECTS: usize = 32;
/// In a template, the bytes from 1 to this stand for its values.
pub const MAX_SLOTS: u8 = 8;
/// Where the bytes that [`checksum`] covers begin.
pub const CHECKED_FROM: usize = 16;

/// A microcontroller is shorter of flash than of time at start-up.
#[cfg(target_os = "none")]
type CrcTable = crc::NoTable;
#[cfg(not(target_os = "none"))]
type CrcTable = crc::Table<16>;

/// A CRC-32 that is worked out piece by piece.
pub struct Checksum(crc::Digest<'static, u32, CrcTable>);

impl Default for Checksum {
    fn default() -> Self {
        static CRC: crc::Crc<u32, CrcTable> = crc::Crc::<u32, CrcTable>::new(&crc::CRC_32_ISO_HDLC);
        Self(CRC.digest())
    }
}

impl Checksum {
    /// Adds bytes.
    pub fn update(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    /// The sum of all bytes so far.
    pub fn finish(&self) -> u32 {
        self.0.clone().finalize()
    }
}

/// The CRC-32 of `bytes`. A pack's covers its bytes from [`CHECKED_FROM`] on.
pub fn checksum(bytes: &[u8]) -> u32 {
    let mut sum = Checksum::default();
    sum.update(bytes);
    sum.finish()
}

/// Where the search for a tool's name starts in [`Tables::tool_index`], before masking to the table's length.
#[inline]
pub fn name_hash(name: &[u8]) -> usize {
    crate::hash::of_bytes(name) as usize
}

/// Declares a record that holds a `tag!`, so that its bytes are checked when the pack is loaded.
macro_rules! tagged {
    ($(#[$meta:meta])* pub struct $name:ident { $($fields:tt)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, TryFromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
        #[repr(C)]
        pub struct $name { $($fields)* }
    };
}

/// Declares a one-byte enumeration.
macro_rules! tag {
    ($(#[$meta:meta])* pub enum $name:ident { $($variants:tt)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, TryFromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
        #[repr(u8)]
        pub enum $name { $($variants)* }
    };
}
pub(super) use tag;

record! {
    /// A run of records or bytes. Its start and its length each have 24 bits; see [`MAX_BYTES`].
    pub struct Span {
        low: U32,
        high: U16,
    }
}

impl Span {
    /// `length` records from `start` on.
    #[inline]
    pub fn new(start: usize, length: usize) -> Self {
        Self { low: U32::new((start % MAX_BYTES) as u32 | (length as u32) << 24), high: U16::new((length >> 8) as u16) }
    }

    /// The index of the first record.
    #[inline]
    pub fn start(self) -> usize {
        self.low.get() as usize % MAX_BYTES
    }

    /// The number of records.
    #[inline]
    pub fn len(self) -> usize {
        ((u64::from(self.high.get()) << 32 | u64::from(self.low.get())) >> 24) as usize
    }

    /// Whether it has no records.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub(crate) fn within<T>(self, table: &[T]) -> Option<&[T]> {
        table.get(self.start()..self.start() + self.len())
    }

    /// The records themselves. Loading has checked that a pack's spans lie inside their tables.
    #[inline]
    pub fn of<T>(self, table: &[T]) -> &[T] {
        self.within(table).unwrap_or_default()
    }
}

record! {
    /// The start of a pack.
    pub struct Header {
        /// [`MAGIC`].
        pub magic: [u8; 4],
        /// [`VERSION`].
        pub version: U32,
        /// Of the whole pack, in bytes.
        pub length: U32,
        /// See [`checksum`].
        pub checksum: U32,
        /// The policy's name.
        pub name: Span,
        /// The policy's own version, in its author's words.
        pub policy_version: Span,
        /// What it takes in, and how much memory that needs.
        pub capacity: Capacity,
        /// When the progress checks hold.
        pub progress: Progress,
        /// How the results of tools outside the pack are read.
        pub results: Results,
        /// What words can be about.
        pub language: Language,
        /// The first variables are notes. These [`Tables::choices`] are the values that they start with.
        pub notes: Span,
        /// The length of each of the [`Tables`].
        pub counts: [U32; TABLE_COUNT],
    }
}

record! {
    /// Limits on input and the sizes of a gate's memory.
    pub struct Capacity {
        /// Bytes of one call's arguments.
        pub argument_bytes: U32,
        /// Bytes of one result.
        pub result_bytes: U32,
        /// Bytes of one reply, or of what the user says at once.
        pub reply_bytes: U32,
        /// Bytes that are remembered of the user's words, and of the agent's.
        pub heard_bytes: U16,
        /// See above.
        pub speech_bytes: U16,
        /// Clauses that may ground a value.
        pub remarks: U16,
        /// Calls in a batch, and calls in flight. At most [`MAX_BATCH`].
        pub calls: U16,
        /// Different calls in a user turn.
        pub history: U16,
        /// Disclosures owed at once.
        pub debts: U16,
        /// The step budget of a check.
        pub steps: U32,
        /// Bytes of scratch for values, corrections and the verdict.
        pub work_bytes: U32,
        /// Frames of the schema check.
        pub frames: U32,
        /// Predicted writes of a batch.
        pub claims: U32,
        /// Bytes of arguments remembered for each call in flight.
        pub kept_bytes: U32,
        /// Bytes of all variables.
        pub variable_bytes: U32,
        /// Tools and their parameters, each of which may be missing.
        pub capabilities: U32,
    }
}

record! {
    /// How much of each is let through in one user turn.
    pub struct Progress {
        /// Identical calls with nothing changed.
        pub repeats: U16,
        /// Steps in a row in which every call failed.
        pub failures: U16,
        /// Steps.
        pub steps: U16,
    }
}

record! {
    /// How to read a result.
    pub struct Results {
        /// Code for the part that matters.
        pub payload: U32,
        /// Code for whether the call failed.
        pub failed: U32,
        /// A JSON array of the strings that stand for "unknown".
        pub unknown: Span,
    }
}

record! {
    /// A tool and all that concerns it, so that a check never looks at another tool's rules.
    pub struct Tool {
        /// As calls spell it.
        pub name: Span,
        /// What it does, as it is spoken: "set the fan speed".
        pub action: Span,
        /// 1 if it changes the world.
        pub writes: u8,
        /// 1 if the same write may run twice in a turn.
        pub repeatable: u8,
        /// The [`Node`] of its arguments.
        pub schema: U32,
        /// Its bit among the capabilities; one for each property of its schema follows.
        pub capability: U32,
        /// The subject of its failures, or [`NONE`].
        pub subject: U32,
        /// Code for the arguments that are needed when it returns, or [`NONE`].
        pub keep: U32,
        /// Code for what it acts on, or [`NONE`].
        pub target: U32,
        /// How its results are read.
        pub results: Results,
        /// Its [`Effect`]s.
        pub effects: Span,
        /// Its [`Rule`]s.
        pub rules: Span,
        /// The [`Ground`]s of its arguments.
        pub grounds: Span,
        /// The [`Meaning`]s that speak of it. With none, its subject does.
        pub deeds: Span,
        /// Code for the user's preferences in its result, or [`NONE`].
        pub preferences: U32,
    }
}

/// The bits of [`Node::types`].
#[allow(missing_docs)]
pub mod types {
    pub const NULL: u8 = 1;
    pub const BOOLEAN: u8 = 2;
    pub const INTEGER: u8 = 4;
    pub const FRACTION: u8 = 8;
    pub const STRING: u8 = 16;
    pub const ARRAY: u8 = 32;
    pub const OBJECT: u8 = 64;
    pub const NUMBER: u8 = INTEGER | FRACTION;
    pub const ALL: u8 = 127;
}

record! {
    /// One JSON Schema.
    pub struct Node {
        /// The [`types`] that can pass.
        pub types: u8,
        /// How many of the first properties are required.
        pub required: U16,
        /// What passes, in words.
        pub expects: Span,
        /// Its [`Property`]s.
        pub properties: Span,
        /// The node of undeclared members.
        pub additional: U32,
        /// Links to the nodes of the first items.
        pub prefix: Span,
        /// The node of the other items.
        pub items: U32,
        /// Its [`Assertion`]s.
        pub assertions: Span,
        /// Its [`Applicator`]s.
        pub applicators: Span,
    }
}

record! {
    /// A declared member of an object.
    pub struct Property {
        /// Its key.
        pub name: Span,
        /// Its [`Node`].
        pub node: U32,
    }
}

tag! {
    /// What an [`Assertion`] asks.
    #[allow(missing_docs)]
    pub enum Asserts {
        Minimum,
        ExclusiveMinimum,
        Maximum,
        ExclusiveMaximum,
        MultipleOf,
        /// `data` are the [`Tables::choices`].
        Enum,
        /// `data` is an automaton in [`Tables::automata`]; with `negative`, it must not match.
        Pattern,
        /// Characters, items and members between `low` and `high`.
        Length,
        Items,
        Members,
        Unique,
    }
}

tagged! {
    /// A keyword that looks at one value alone. A number is stored as its parts; `data` are its digits.
    #[allow(missing_docs)]
    pub struct Assertion {
        pub kind: Asserts,
        pub negative: u8,
        pub low: I32,
        pub high: I32,
        pub data: Span,
    }
}

tag! {
    /// How an [`Applicator`] uses its three operands.
    pub enum Applies {
        /// The value passes node `a`.
        All,
        /// The value fails node `a`.
        Not,
        /// The value passes at least one of the `b` links from `a` on.
        AnyOf,
        /// The value passes exactly one of them.
        OneOf,
        /// The value passes `b` if it passes `a`, and `c` if not.
        If,
        /// Between `b` and `c` items pass `a`.
        Contains,
        /// A member's value passes `b` if its key passes `a`, and `c` if not.
        Members,
    }
}

tagged! {
    /// A keyword that applies further schemas to text that was already read once.
    #[allow(missing_docs)]
    pub struct Applicator {
        pub kind: Applies,
        pub a: U32,
        pub b: U32,
        pub c: U32,
    }
}

/// An automaton is a class for each of the 256 bytes, the width of a row (16 bits), and a row of 16-bit target states
/// for each state, with the end of the text as the last column. State 0 rejects, 1 accepts, and it starts in this one.
pub const START_STATE: usize = 2;

record! {
    /// A fact, a state variable or a table.
    pub struct Variable {
        /// As the host names it.
        pub name: Span,
        /// As it is spoken.
        pub label: Span,
        /// Where its cells start among the variable bytes: one for itself, then one for each row.
        pub offset: U32,
        /// 0 unless it is a table.
        pub rows: U16,
        /// Room for a value, or for a row's key and value.
        pub size: U16,
        /// How many further user turns a reading lasts, or [`NONE`] for all.
        pub turns: U32,
        /// How many milliseconds a reading lasts, or [`NONE`].
        pub max_age: U32,
        /// Code that checks the type of [`Input::Item`] and drops what is not declared.
        pub shape: U32,
        /// The [`Offer`]s that read it, best first.
        pub lookups: Span,
        /// Links to the variables that turn unread when the host changes this one.
        pub dependents: Span,
        /// The [`Meaning`]s by which the user's words set it.
        pub choices: Span,
    }
}

record! {
    /// A call that the gate can spell out.
    pub struct Offer {
        /// The [`Tool`].
        pub tool: U32,
        /// Code for its arguments.
        pub arguments: U32,
    }
}

record! {
    /// What a call does to a variable. Code that is not needed is [`NONE`].
    pub struct Effect {
        /// 1 if the value follows from the arguments, 0 if it is read from the result.
        pub predicted: u8,
        /// 1 if it is predicted from state as well, as when a level goes up by one.
        pub relative: u8,
        /// 1 if it is the result's word on a predicted value. A result that has none leaves the prediction.
        pub echo: u8,
        /// 1 if the rows are all that the table has.
        pub complete: u8,
        /// The [`Variable`].
        pub variable: U32,
        /// Code for whether it applies.
        pub when: U32,
        /// Code for a collection with one row in each item.
        pub each: U32,
        /// Code for the row's key.
        pub key: U32,
        /// Code for the value.
        pub value: U32,
    }
}

record! {
    /// A template and the code for its values.
    pub struct Message {
        /// Text with slots; see [`MAX_SLOTS`].
        pub template: Span,
        /// Links to the code for each slot.
        pub holes: Span,
    }
}

tag! {
    /// What comes of a [`Rule`].
    pub enum RuleKind {
        /// The call or the reply is held unless it holds.
        Firm,
        /// The same, unless the user has been told and agrees.
        Yielding,
        /// The call is allowed, and what would have held it is advice.
        Advisory,
        /// The call needs a yes. `say` is the question, and `parameters` are those that it has to describe.
        /// `holds` is code for what else counts as one, or [`NONE`].
        Confirmation,
        /// `each` is code for whether a call owes it, and `holds` for whether a reply does without.
        Notice,
    }
}

tagged! {
    /// A condition on a call or a reply.
    pub struct Rule {
        /// What comes of it.
        pub kind: RuleKind,
        /// The topic that the user has to be told of before it yields, or [`NO_TOPIC`].
        pub warning: u8,
        /// Its name in findings.
        pub id: Span,
        /// Code for a list whose items it checks one by one, or [`NONE`].
        pub each: U32,
        /// Code for whether the call may run.
        pub holds: U32,
        /// The set of the tool's first 32 parameters that it mentions.
        pub parameters: U32,
        /// The [`Offer`]s that make it hold.
        pub fixes: Span,
        /// For the model.
        pub text: Message,
        /// For the user; may be empty.
        pub say: Message,
    }
}

record! {
    /// The words of a [`Phrase`].
    pub struct Wording {
        /// The rule name of its findings.
        pub id: Span,
        /// For the model.
        pub text: Span,
        /// For the user.
        pub say: Span,
        /// For a judge.
        pub appeal: Span,
    }
}

/// Bytes of bookkeeping before each value or row; see [`Variable::offset`].
pub const CELL_BYTES: usize = size_of::<crate::state::Cell>();

macro_rules! tables {
    ($($(#[$meta:meta])* $name:ident: $record:ty,)*) => {
        /// The tables of a pack.
        #[derive(Clone, Copy)]
        pub struct Tables<'a> {
            $($(#[$meta])* pub $name: &'a [$record],)*
        }

        /// How many tables there are.
        pub const TABLE_COUNT: usize = [$(stringify!($name)),*].len();

        impl<'a> Tables<'a> {
            /// Each table's length in records, and its bytes.
            pub fn parts(&self) -> [(usize, &'a [u8]); TABLE_COUNT] {
                [$((self.$name.len(), self.$name.as_bytes())),*]
            }

            pub(super) fn read(counts: &[U32; TABLE_COUNT], mut bytes: &'a [u8]) -> Option<Self> {
                let [$($name),*] = counts;
                $(let $name = take(&mut bytes, $name.get() as usize)?;)*
                bytes.is_empty().then_some(Self { $($name),* })
            }
        }
    };
}

fn take<'a, T: TryFromBytes + Immutable>(bytes: &mut &'a [u8], count: usize) -> Option<&'a [T]> {
    <[T]>::try_ref_from_bytes(split(bytes, count, size_of::<T>())?).ok()
}

/// It is not generic, so that all tables share its code.
#[inline(never)]
fn split<'a>(bytes: &mut &'a [u8], count: usize, size: usize) -> Option<&'a [u8]> {
    bytes.split_off(..count.checked_mul(size)?)
}

tables! {
    /// All tools that the policy or the tool list knows.
    tools: Tool,
    /// A hash table with linear probing: a tool's index plus one, or 0. Its length is a power of two.
    tool_index: U16,
    /// Schemas, from [`ANY`] and [`NEVER`] on.
    nodes: Node,
    /// Of nodes.
    properties: Property,
    /// Of nodes.
    assertions: Assertion,
    /// Of nodes.
    applicators: Applicator,
    /// The JSON text of each value of an `enum`.
    choices: Span,
    /// Lists of indexes and addresses.
    links: U32,
    /// Facts, state variables and tables.
    variables: Variable,
    /// Of tools.
    effects: Effect,
    /// Of tools.
    rules: Rule,
    /// Lookups and fixes.
    offers: Offer,
    /// All expressions; see [`Instruction`].
    code: u8,
    /// One for each [`Phrase`].
    wordings: Wording,
    /// Where each bucket of the lexicon starts, and where the last one ends.
    buckets: U16,
    /// See [`lexicon_bucket`].
    lexicon: u8,
    /// What debts, values and questions can be about.
    subjects: Subject,
    /// Of tools.
    grounds: Ground,
    /// Of grounds, variables and tools.
    meanings: Meaning,
    /// Result fields that have a subject.
    fields: Field,
    /// For each capability, a hash of its schema, by which a host tells whether a live tool list fits the pack.
    interfaces: U32,
    /// A bit for each capability, set if it is missing when a conversation starts.
    missing: u8,
    /// See [`START_STATE`].
    automata: u8,
    /// UTF-8.
    text: u8,
}
