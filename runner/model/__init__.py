"""The data types. They import nothing heavy, so that the first screen and reading commands stay quick."""
