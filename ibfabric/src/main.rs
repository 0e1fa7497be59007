//! The `ibfabric` command.

fn main() -> std::process::ExitCode {
    ibfabric::cli::main(std::env::args_os()).into()
}
