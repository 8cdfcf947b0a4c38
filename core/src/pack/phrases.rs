//! Names for the sentences and word lists that the core needs. Their words are policy data.

macro_rules! phrases {
    ($($name:ident $id:literal [$($slot:ident)*],)*) => {
        /// A sentence of the gate's own.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs)]
        pub enum Phrase { $($name,)* }

        impl Phrase {
            /// Each phrase with its name in a policy and the values that it may mention, in the order of the pack.
            pub const ALL: &[(Self, &str, &[&str])] = &[$((Self::$name, $id, &[$(stringify!($slot)),*]),)*];
        }
    };
}

phrases! {
    UnknownTool "unknown-tool" [tool],
    NearMatches "near-matches" [names],
    MissingTool "missing-tool" [tool action],
    MissingParameter "missing-parameter" [tool action parameter],
    CutOffArguments "cut-off-arguments" [tool offset],
    MalformedArguments "malformed-arguments" [tool offset],
    TrailingText "trailing-text" [tool offset],
    DuplicateKey "duplicate-key" [tool key],
    NestedTooDeeply "nested-too-deeply" [tool limit],
    ArgumentsTooLarge "arguments-too-large" [tool limit],
    TooManyCalls "too-many-calls" [limit],
    ReplyTooLong "reply-too-long" [limit],
    TooComplex "too-complex" [tool],
    WrongArguments "wrong-arguments" [tool path expected value],
    WrongValue "wrong-value" [tool path expected value],
    MissingArgument "missing-argument" [tool path expected],
    UndeclaredArgument "undeclared-argument" [tool path declared],
    Correction "correction" [tool arguments],

    ConflictingWrites "conflicting-writes" [tool other label],
    Unread "unread" [tool label lookup],
    NotLookedUp "not-looked-up" [tool label key],
    Unavailable "unavailable" [tool label action],
    AddFix "add-fix" [tool arguments],
    FixConflicts "fix-conflicts" [tool arguments],
    FixMissing "fix-missing" [tool action],
    ValueMissing "value-missing" [],
    ValuePending "value-pending" [],
    CannotEvaluate "cannot-evaluate" [],
    RuleBroken "rule-broken" [],

    DuplicateWrite "duplicate-write" [tool],
    RepeatedWrite "repeated-write" [tool],
    UnsettledWrite "unsettled-write" [tool action],
    RepeatedCall "repeated-call" [tool limit],
    RunOfFailures "run-of-failures" [limit],
    TooManySteps "too-many-steps" [],
    WritesRefused "writes-refused" [tool],

    UnknownField "unknown-field" [label],
    FailedWrite "failed-write" [action],
    UnknownOutcome "unknown-outcome" [action],
    TooManyDebts "too-many-debts" [tool],

    NotDone "not-done" [action],
    Done "done" [action],
    RunTool "run-tool" [name],
    Unknown "unknown" [],
}

/// A list of words that the core looks for in replies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordList {
    /// Says by itself that something is not known.
    Unsure,
    /// Denies.
    Negation,
    /// With a negation, says that something is not known.
    Knowing,
    /// With a negation or a failure, says that a value could not be had.
    Fetching,
    /// Says by itself that something did not work.
    Failure,
    /// Sounds like one of the above but admits nothing: "no problem".
    Idiom,
    /// Opens a clause that states nothing: "if".
    Aside,
    /// Opens a new clause: "but".
    Contrast,
    /// Points back to the sentence before.
    Reference,
    /// Parts of tool and field names that name no subject.
    Filler,
}

impl WordList {
    /// Each list with its name in a policy, in the order of the pack.
    pub const ALL: &[(Self, &str)] = &[
        (Self::Unsure, "unsure"),
        (Self::Negation, "negation"),
        (Self::Knowing, "knowing"),
        (Self::Fetching, "fetching"),
        (Self::Failure, "failure"),
        (Self::Idiom, "idiom"),
        (Self::Aside, "aside"),
        (Self::Contrast, "contrast"),
        (Self::Reference, "reference"),
        (Self::Filler, "filler"),
    ];
}
