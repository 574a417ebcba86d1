//! Finds Embree 4 for the `embree` feature: in `EMBREE_DIR/lib` if that is set, or else where the linker looks.
//! For the `detour` feature, builds the C++ side of that peer.

fn main() {
    println!("cargo::rerun-if-env-changed=EMBREE_DIR");
    if let (Some(_), Ok(prefix)) = (std::env::var_os("CARGO_FEATURE_EMBREE"), std::env::var("EMBREE_DIR")) {
        println!("cargo::rustc-link-search=native={prefix}/lib");
        println!("cargo::rustc-link-arg=-Wl,-rpath,{prefix}/lib");
    }
    #[cfg(feature = "detour")]
    {
        let files = ["src/detour.cpp", "src/searches/detour.cpp"];
        files.iter().for_each(|file| println!("cargo::rerun-if-changed={file}"));
        cc::Build::new().cpp(true).files(files).compile("detour_peer");
        for library in ["DetourCrowd", "Detour", "Recast"] {
            println!("cargo::rustc-link-lib={library}");
        }
    }
}
