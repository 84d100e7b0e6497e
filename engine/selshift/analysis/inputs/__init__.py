"""The steps of `analysis.loading`: matching names, checking codons and lengths, painting."""
