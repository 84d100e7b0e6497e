"""Profile Bayes, SelShift's own detector. docs/methods/profile-bayes.md describes it."""
