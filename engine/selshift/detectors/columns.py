"""Result columns that several detectors share, each described once."""

from selshift.detectors.interface import Column

P = Column(
    "p",
    "p",
    "How often a site with no shift would show this much evidence, as the method defines it.",
    "probability",
)
Q = Column(
    "q",
    "q",
    "The share of false discoveries expected if this site and all stronger ones are accepted "
    "(Benjamini–Hochberg, over the tested sites).",
    "probability",
)
P_CALIBRATED = Column(
    "p_calibrated",
    "Calibrated p",
    "How often sites simulated with no shift, on this tree and with these gaps, score as high.",
    "probability",
)
Q_CALIBRATED = Column(
    "q_calibrated",
    "Calibrated q",
    "The share of false discoveries expected at this site's calibrated p-value.",
    "probability",
)
HISTORY_COLUMNS = (
    Column("history_score", "mean score", "The mean score over histories drawn for the trait."),
    Column("history_low", "score from", "5% of those histories score lower.", detail=True),
    Column("history_high", "score to", "5% of those histories score higher.", detail=True),
    Column(
        "history_hits",
        "hit in histories",
        "The share of those histories in which the site is a hit, at the rate set when they ran.",
    ),
)
LNL_NULL = Column(
    "lnl_null", "lnL null", "Log-likelihood with one profile for the whole tree.", detail=True
)
LNL_ALT = Column(
    "lnl_alt", "lnL alternative", "Log-likelihood with a profile for each condition.", detail=True
)
