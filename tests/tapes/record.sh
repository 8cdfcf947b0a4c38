# Records the tapes afresh, and names their folder in GROUNDGATE_TAPES. Source it from the root of the checkout.
export GROUNDGATE_TAPES=$PWD/target/tapes
rm -rf "$GROUNDGATE_TAPES"
cargo test --locked --quiet -p groundgate-tests --test record -- ${GROUNDGATE_SHARED:+--include-ignored} --skip allocation --skip benchmarks
