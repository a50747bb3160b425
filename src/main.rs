//! The `eggcn` command.

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    #[cfg(feature = "mimalloc")]
    return_large_blocks();
    eggcn::run_command_line()
}

/// What the tables of a large function outgrow would otherwise stay resident, and double the peak.
#[cfg(feature = "mimalloc")]
fn return_large_blocks() {
    use mimalloc::sys::{mi_option_arena_purge_immediate_size, mi_option_remap_threshold};
    let kibibytes = 1024;
    mimalloc::option_set(mi_option_arena_purge_immediate_size, kibibytes);
    mimalloc::option_set(mi_option_remap_threshold, kibibytes);
}
