//! Lets the solver program find the z3 that it was linked with, with no variable set.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if cfg!(feature = "smt") {
        println!("cargo::rerun-if-env-changed=Z3_LIBRARY_PATH_OVERRIDE");
        if let Ok(directory) = std::env::var("Z3_LIBRARY_PATH_OVERRIDE") {
            println!("cargo::rustc-link-arg-bin=eggcn-z3=-Wl,-rpath,$ORIGIN:{directory}");
        }
    }
}
