"""Dialogs, each for one job."""
