# What the stages that compare targets share: a folder to work in, conversations, and the native core's verdicts on them.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

conversations=(examples/drive.json policies/car/examples.json)
if [ -n "${GROUNDGATE_SHARED:-}" ]; then
  conversations+=("$GROUNDGATE_SHARED/corpus/car/conversations.jsonl" "$GROUNDGATE_SHARED/cases/car-state.jsonl")
else
  echo "Left out: the car corpus. The project's own examples stand in."
fi
cargo run --release --locked --quiet -- replay --policy car --json "${conversations[@]}" >"$work/native.jsonl"

same_verdicts() {
  cmp "$work/native.jsonl" - && echo "$(wc -l <"$work/native.jsonl") conversations have the same verdicts $1."
}

# same_verdicts_from LANGUAGE COMMAND...: the command takes a policy and files. It also gets the other cases.
same_verdicts_from() {
  "${@:2}" car "${conversations[@]}" | same_verdicts "from $1"
  [ -n "${GROUNDGATE_SHARED:-}" ] || return 0
  local cases=$GROUNDGATE_SHARED/cases
  cargo run --release --locked --quiet -- replay --policy car --json "$cases/car-words.jsonl" >"$work/native.jsonl"
  "${@:2}" car "$cases/car-words.jsonl" | same_verdicts "from $1"
  cargo run --release --locked --quiet -- replay --json "$cases/schema.jsonl" >"$work/native.jsonl"
  "${@:2}" none "$cases/schema.jsonl" | same_verdicts "from $1"
}
