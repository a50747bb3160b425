//! The `eggcn` command.

fn main() -> std::process::ExitCode {
    eggcn::run_command_line()
}
