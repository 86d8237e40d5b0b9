"""A reconstruction's progress as a bar."""

import sys
from typing import Any

from sartre._library import ITERATED, STARTED, Progress


class Bar:
    """With `shown` as None, it appears after a second, and only in a terminal or a notebook."""

    def __init__(self, shown: bool | None) -> None:
        watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._bar: Any = None
        if shown or (shown is None and watched):
            from tqdm.auto import tqdm

            self._bar = tqdm(desc="sartre", delay=0 if shown else 1, miniters=0, smoothing=0)

    def show(self, progress: Progress) -> None:
        if self._bar is None or progress.stage not in (STARTED, ITERATED):
            return
        steps = max(progress.iterations, 1)  # FBP has none
        self._bar.total = progress.chunks * steps
        if progress.stage == ITERATED:
            self._bar.set_postfix(residual=f"{progress.residual:.4g}", refresh=False)
        self._bar.update((progress.chunk - 1) * steps + progress.iteration - self._bar.n)

    def tick(self) -> None:
        if self._bar is not None:
            self._bar.update(0)

    def close(self, finished: bool) -> None:
        if self._bar is not None:
            if finished:
                self._bar.update((self._bar.total or 0) - self._bar.n)
            self._bar.close()
