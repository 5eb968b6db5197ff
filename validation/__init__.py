"""Cohorts, discrimination and calibration, recalibration and refitting."""
