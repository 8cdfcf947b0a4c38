# Builds the pack, the firmware and the driver. Source it from the root of the checkout.

source scripts/setup.sh
need_rust_target "$CORTEX_M4"
need_emulator qemu-system-arm qemu-system-arm

mkdir -p target/firmware
export GROUNDGATE_PACK="$PWD/target/firmware/car.pack" DEFMT_LOG=info
IMAGE="target/firmware/$CORTEX_M4/release/groundgate-firmware"
DEVICE=(--release --locked --quiet --manifest-path firmware-example/device/Cargo.toml --target "$CORTEX_M4" --target-dir target/firmware)
DRIVER=("$PWD/target/debug/groundgate-driver" --image "$PWD/$IMAGE" --pack "$GROUNDGATE_PACK")

cargo run --release --locked --quiet -- compile --policy car --firmware --out "$GROUNDGATE_PACK" >&2
for_target cargo build "${DEVICE[@]}"
build_beside_tests
