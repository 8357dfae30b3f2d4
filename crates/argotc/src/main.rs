fn main() -> std::process::ExitCode {
    argotc::cli::main()
}
