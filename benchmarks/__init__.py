"""Speed, load, fuzz and mutation runs. docs/performance.md gives their methods and figures."""
