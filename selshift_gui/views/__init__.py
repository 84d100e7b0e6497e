"""The parts of the main window. Each watches the document, and none watches another."""
