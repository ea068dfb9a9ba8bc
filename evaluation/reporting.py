"""The report of a round of either kind."""

import functools

from evaluation.judging.evidence import of_judging
from evaluation.report.evidence import Evidence
from evaluation.report.report import Report
from evaluation.rounds.evidence import of_round
from inference.errors import InputError
from wizard_app.studies.models import Study


def evidence_of(study: Study, cohort: str) -> Evidence:
    if study.kind == Study.Kind.STUDY:
        raise InputError(f"{study.name!r} is not a round. Export it, and use `ratings analyse`.")
    return (of_round if study.kind == Study.Kind.ROUND else of_judging)(study, cohort)


class _Same:
    """Equal evidence makes the same report, which a page and each of its figures all ask for."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence

    def __hash__(self) -> int:
        return hash((self.evidence.title, len(self.evidence.ratings)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and self.evidence == other.evidence


@functools.lru_cache(maxsize=4)
def _report(same: _Same) -> Report:
    return Report(same.evidence)


def report_of(study: Study, cohort: str) -> Report:
    return _report(_Same(evidence_of(study, cohort)))
