"""Everything that touches the world: HTTP, the EHR, the store and the command line."""
