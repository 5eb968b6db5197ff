"""FHIR JSON in, a `Chart` of dated and sourced facts out; and the queries that fetch it."""
