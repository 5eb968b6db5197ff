"""A seeded, made-up cohort with known outcomes, on which to try scoring, validation and recalibration."""
