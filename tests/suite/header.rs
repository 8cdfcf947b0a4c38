//! The committed C header is what cbindgen writes.

use crate::harness::project_file;

#[test]
fn the_header_has_not_drifted() {
    let config = cbindgen::Config::from_file(project_file("ffi-c/cbindgen.toml")).unwrap();
    let bindings =
        cbindgen::Builder::new().with_config(config).with_src(project_file("ffi-c/src/lib.rs")).generate().unwrap();
    let (mut written, path) = (Vec::new(), project_file("ffi-c/include/groundgate.h"));
    bindings.write(&mut written);
    if std::env::var_os("UPDATE_HEADER").is_some() {
        std::fs::write(&path, &written).unwrap();
    }
    assert!(
        std::fs::read(path).unwrap() == written,
        "write it again with: UPDATE_HEADER=1 cargo test -p groundgate-tests header"
    );
}
