"""The branch-site test of positive selection, as in codeml."""
