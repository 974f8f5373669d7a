"""Works out a first `aivp.toml` from a project's files and the installed agents. It runs none of the project's code."""
