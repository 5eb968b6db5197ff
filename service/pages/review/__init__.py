"""The review page: launched from a card, it shows why, and takes what the chart lacks."""
