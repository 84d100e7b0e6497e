"""Figures, drawn with matplotlib. Importing any module here loads it."""
