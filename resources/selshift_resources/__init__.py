"""Model tables, examples and icons. Each folder's README gives their sources."""
