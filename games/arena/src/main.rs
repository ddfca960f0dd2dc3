//! The `arena` command, or in a browser the game itself.

#[cfg(not(target_family = "wasm"))]
fn main() -> std::process::ExitCode {
    use clap::Parser;

    arena::commands::Cli::parse().run()
}

#[cfg(target_family = "wasm")]
fn main() {
    gasworks_shell::browser::run::<arena::game::Rules>();
}
