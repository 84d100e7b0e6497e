"""The `selshift` command."""
