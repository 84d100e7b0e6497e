"""Tree search, branch support, and the comparison of trees."""
