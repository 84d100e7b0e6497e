import pytest

from tests.scan.genomes import Genome, InProcess


@pytest.fixture
def genome(tmp_path, monkeypatch):
    monkeypatch.setattr("selshift.scan.scanning.LocalPool", InProcess)
    return Genome.simulated(tmp_path)
