"""What commands print. Results go to standard output, and everything else to standard error."""

import signal
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial

from rich.console import Console
from rich.text import Text

from selshift.data.notice import Notice
from selshift.runtime.job import Job, available_cores


def _console(stderr: bool) -> Console:
    # Users' names are never markup, and a message stays on one line for those who search logs.
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def say(text: str) -> None:
    _console(stderr=True).print(text)


def complain(text: str) -> None:
    _console(stderr=True).print(Text.assemble(("Error: ", "bold red"), text))


def show_notices(notices: Iterable[Notice]) -> None:
    console = _console(stderr=True)
    for notice in notices:
        prefix = ("Warning: ", "bold yellow") if notice.warning else ("Note: ", "dim")
        console.print(Text.assemble(prefix, notice.text))


def show_text(lines: Iterable[str]) -> None:
    _console(stderr=False).print("\n".join(lines))


def show_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for heading in header:
        table.add_column(heading, overflow="fold")  # A number cut short would be a wrong one.
    for row in rows:
        table.add_row(*row)
    console = _console(stderr=False)
    if not console.is_terminal:
        console.width = 400  # A file has no edge at which to cut numbers short.
    console.print(Text(f"\n{title}", "bold"))
    if table.row_count:
        console.print(table)


@contextmanager
def job_with_progress(threads: int | None, seed: int) -> Iterator[Job]:
    """A job that Ctrl-C cancels. Its progress is a bar, where standard error is a terminal."""
    job = Job(available_cores() if threads is None else threads, seed)

    def interrupt(*_: object) -> None:
        job.cancel()  # First, since the exception waits for the job's threads on its way out.
        raise KeyboardInterrupt

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, interrupt))
        if (console := _console(stderr=True)).is_terminal:
            from rich.progress import Progress

            bar = Progress(console=console, transient=True, redirect_stdout=False)
            show = partial(stack.enter_context(bar).update, bar.add_task("Starting", total=1))
            job = replace(
                job, on_progress=lambda stage, done: show(description=stage, completed=done)
            )
        yield job
