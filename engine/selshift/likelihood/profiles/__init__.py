"""Maximum-likelihood amino-acid profiles at single sites, with one site in each vector lane."""
