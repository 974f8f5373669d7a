"""Set-up, gates and repro commands: everything that a machine checks by running the project's code."""
