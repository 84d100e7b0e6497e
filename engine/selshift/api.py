"""The public API, which `docs/api.md` describes. Everything else may change between releases."""

from selshift.analysis.analysis import Analysis
from selshift.analysis.branch_lengths import fit_branch_lengths
from selshift.analysis.detection import detect
from selshift.analysis.evidence import site_evidence
from selshift.analysis.evidence.leave_out import leave_origins_out
from selshift.analysis.examples import example
from selshift.analysis.histories import average_over_histories
from selshift.analysis.loading import load, load_tree
from selshift.analysis.numbering_alignment import number_sites
from selshift.analysis.power import power
from selshift.analysis.repainting import repainting_control
from selshift.analysis.rivals.running import compare_trees
from selshift.analysis.storage import open_analysis, save
from selshift.analysis.tree_inference import infer_tree, rank_models
from selshift.data.dataset import Dataset
from selshift.report.export import export
from selshift.report.results_folder import write_results
from selshift.report.table import site_table
from selshift.report.tree_results import write_tree
from selshift.runtime.errors import Cancelled, SelShiftError
from selshift.runtime.job import Job
from selshift.scan import open_scan, scan_genes
from selshift.simulation import Scenario, simulate, simulate_omega
from selshift.simulation.files import read_profiles

__all__ = [
    "Analysis",
    "Cancelled",
    "Dataset",
    "Job",
    "Scenario",
    "SelShiftError",
    "average_over_histories",
    "compare_trees",
    "detect",
    "example",
    "export",
    "fit_branch_lengths",
    "infer_tree",
    "leave_origins_out",
    "load",
    "load_tree",
    "number_sites",
    "open_analysis",
    "open_scan",
    "power",
    "rank_models",
    "read_profiles",
    "repainting_control",
    "save",
    "scan_genes",
    "simulate",
    "simulate_omega",
    "site_evidence",
    "site_table",
    "write_results",
    "write_tree",
]
