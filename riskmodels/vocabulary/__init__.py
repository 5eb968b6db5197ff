"""The inputs that more than one model reads, so that a name means the same everywhere."""
