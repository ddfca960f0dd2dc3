//! The `gasworks` command, with no game's code in it.

fn main() -> std::process::ExitCode {
    gasworks_cli::Tool::default().main()
}
