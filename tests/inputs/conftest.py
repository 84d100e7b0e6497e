import numpy as np
import pytest

from selshift.data.alignment import Alignment


@pytest.fixture
def write(tmp_path):
    def saved(name, text):
        path = tmp_path / name
        path.write_text(text, encoding="utf-8")
        return path

    return saved


@pytest.fixture
def tree(write):
    return write(
        "tree.nwk", "(((Orca:.1,Delphinus:.2):.1,Bos:.3):.1,(Myotis:.2,Homo:.3):.2,Mus:.4);"
    )


@pytest.fixture
def genes():
    """Six related coding sequences of 200 codons."""
    rng = np.random.default_rng(3)
    changed = rng.random((6, 200)) < 0.2
    states = np.where(changed, rng.integers(61, size=(6, 200)), rng.integers(61, size=200))
    alignment = Alignment.from_codons(["Orca", "Delphinus", "Bos", "Myotis", "Homo", "Mus"], states)
    return {name: alignment.sequence(row) for row, name in enumerate(alignment.names)}
