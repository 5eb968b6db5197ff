"""Scores past visits: files of FHIR resources are grouped by patient on disk, assessed, and written as a table."""
