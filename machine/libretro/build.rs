//! Compiles the one function that Rust can't define.

fn main() {
    cc::Build::new().file("src/ffi/log.c").compile("contra_inner_core_log");
    println!("cargo::rerun-if-changed=src/ffi/log.c");
}
