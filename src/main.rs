//! The `eggcn` command.

fn main() -> std::process::ExitCode {
    eggcn::cli::main()
}
