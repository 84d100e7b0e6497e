"""Tables, figures and text made from an analysis."""
