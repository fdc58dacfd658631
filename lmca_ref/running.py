"""What surrounds a fit: its threads and its progress bar."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache

from threadpoolctl import ThreadpoolController

from .loss import Loss
from .optimize import Report

_controller = cache(ThreadpoolController)  # finding the libraries takes milliseconds


def threads_for(entries: int) -> AbstractContextManager[object]:
    """Use one BLAS thread unless the features have many entries: more would wait."""
    if entries > 2**23:
        return nullcontext()
    return _controller().limit(limits=1, user_api="blas")


@contextmanager
def progress(name: str, verbose: bool) -> Iterator[Report]:
    """Give the optimiser a function to call after each scan."""
    if not verbose:
        yield lambda n_iter, loss: None
        return
    from tqdm import tqdm

    with tqdm(desc=name, unit=" steps") as bar:

        def report(n_iter: int, loss: Loss) -> None:
            bar.update(n_iter - bar.n)
            bar.set_postfix_str(
                f"loss {loss.plain:,.1f}, active triples {loss.active:,.0f}"
            )

        yield report
