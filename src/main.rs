//! The `slidecount` command.

fn main() -> std::process::ExitCode {
    slidecount::cli::main()
}
