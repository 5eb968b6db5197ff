"""What stops an analysis. Each message is one line for the person who supplied the data."""


class DataError(ValueError):
    """The data cannot be read, or cannot support what was asked of it."""


def missing_extra(task: str) -> DataError:
    return DataError(f'{task} needs an extra: run pip install ".[validation]" in a clone')
