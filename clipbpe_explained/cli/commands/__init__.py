"""The subcommands. They import the library inside their functions, so that each starts quickly."""
