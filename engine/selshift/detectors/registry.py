"""Every detector, in the order in which users are offered them."""

from selshift.data.painting import Painting
from selshift.detectors.branch_site.detector import BRANCH_SITE
from selshift.detectors.diffsel import DIFFSEL
from selshift.detectors.gemma import GEMMA
from selshift.detectors.interface import Detector
from selshift.detectors.multinomial import MULTINOMIAL
from selshift.detectors.pcoc import PCOC
from selshift.detectors.pelican import PELICAN
from selshift.detectors.profile_bayes.detector import PROFILE_BAYES
from selshift.detectors.tdg09 import TDG09
from selshift.runtime.errors import SelShiftError

DETECTORS = {
    d.name: d
    for d in (PROFILE_BAYES, PELICAN, TDG09, PCOC, DIFFSEL, GEMMA, MULTINOMIAL, BRANCH_SITE)
}
DEFAULT_METHODS = ("profile-bayes", "pelican")


def default_methods(painting: Painting) -> tuple[str, ...]:
    """Those of `DEFAULT_METHODS` that fit the kind of trait."""
    return tuple(n for n in DEFAULT_METHODS if DETECTORS[n].takes_continuous or not painting.trait)


def detector(name: str) -> Detector:
    """The detector of this name, however its hyphens and capitals were typed."""
    found = DETECTORS.get(name.strip().lower().replace("_", "-"))
    if found is None:
        raise SelShiftError(f"There is no method '{name}'. The methods are {', '.join(DETECTORS)}.")
    return found
