"""The audit trail, feedback and the review page's state, in SQLite or PostgreSQL."""
