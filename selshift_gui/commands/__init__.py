"""The menus and buttons that act on an open document, by subject."""
