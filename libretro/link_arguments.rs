//! The build script of both cores: what each system's loader needs from the linker.

fn main() {
    let system = std::env::var("CARGO_CFG_TARGET_OS").unwrap_or_default();
    // The library stays mapped after `dlclose`: thread-local destructors in it may still be due to run.
    if matches!(&*system, "linux" | "android" | "freebsd") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
    // From Android 15, a phone may have pages of 16 KiB.
    if system == "android" {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,max-page-size=16384");
    }
    // libopus guards its stack with libssp, which must not become a DLL that players need. The rest are what it calls.
    if system == "windows" && std::env::var("CARGO_CFG_TARGET_ENV").as_deref() == Ok("gnu") {
        for library in [":libssp.a", "mingwex", "msvcrt", "advapi32", "kernel32"] {
            println!("cargo::rustc-cdylib-link-arg=-l{library}");
        }
    }
    println!("cargo::rerun-if-changed=../libretro/link_arguments.rs");
}
