"""What commands print. Results go to standard output, and everything else to standard error."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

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
    """A job whose progress is a bar, where standard error is a terminal."""
    threads = available_cores() if threads is None else threads
    console = _console(stderr=True)
    if not console.is_terminal:
        yield Job(threads, seed)
        return
    from rich.progress import Progress

    with Progress(console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=1)
        job = Job(
            threads, seed, lambda stage, done: bar.update(task, description=stage, completed=done)
        )
        try:
            yield job
        finally:
            job.cancel()
