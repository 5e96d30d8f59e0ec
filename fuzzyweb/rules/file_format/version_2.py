"""Version 2 of the model file, and its upgrade. It differs from today's only under `about`.

Its evidence came from the training rows, or from all the rows of another table, and had no
verdicts. The worth of a rule for classes was the accuracy lost without it.
"""

import msgspec

from fuzzyweb.rules.file_format import records
from fuzzyweb.rules.spelling import counted

_CAVEAT = (
    "It was saved by an earlier fuzzyweb, which gave no verdicts, and counted the rows on which "
    "a rule's whole strength is at least a half."
)


class _Summary(msgspec.Struct):
    rows: int


class _Scorecard(msgspec.Struct):
    label: str
    is_own: bool


def upgraded(document: object) -> records.FileRecord:
    file = msgspec.convert(document, records.FileRecord)
    about = dict(file.about)
    cards = records.read_as(about.get("scorecards"), list[_Scorecard])
    if cards:
        metric = "accuracy" if isinstance(file.targets[0], records.ClassTargetRecord) else "R²"
        about["scorecards"] = [card | {"worth": metric} for card in about["scorecards"]]
    if summary := records.read_as(about.get("summary"), _Summary):
        rows = f"the {counted(summary.rows, 'training row')}"
        rows = cards[-1].label if cards and not cards[-1].is_own else rows
        source = f"The evidence is from {rows}. {_CAVEAT}"
        about["summary"] = about["summary"] | {"label": rows, "source": source}
    return msgspec.structs.replace(file, version=records.VERSION, about=about)
