"""Whether a result survives other trees."""
