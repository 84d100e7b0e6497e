"""SelShift finds the protein sites whose amino-acid preferences changed with a trait."""
