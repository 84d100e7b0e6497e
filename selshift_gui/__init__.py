"""The SelShift window."""
