"""A run's progress on standard error."""

from typing import Any

_QUIET_SECONDS = 1.0  # A run shorter than this shows no progress.


class ProgressBar:
    """Documents, MB/s and time left, for one pass after another."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._documents = 0

    def start(self, activity: str, size: int | None) -> None:
        from tqdm import tqdm

        self.close()
        self._documents = 0
        self._bar = tqdm(
            desc=activity, total=size, unit="B", unit_scale=True, leave=False, delay=_QUIET_SECONDS
        )

    def advance(self, documents: int, size: int) -> None:
        self._documents += documents
        self._bar.set_postfix_str(f"{self._documents:,} documents", refresh=False)
        self._bar.update(size)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
