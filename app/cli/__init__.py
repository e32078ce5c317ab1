"""One file per subcommand: each parses, calls and prints. Heavy imports wait inside the commands."""
