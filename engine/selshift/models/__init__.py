"""Rate matrices for nucleotides, amino acids and codons."""
