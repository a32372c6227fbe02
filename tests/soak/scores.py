"""How well the reference firmware serves the public passenger files."""

import csv
import statistics
from dataclasses import dataclass
from pathlib import Path

from common import CORPUS, corpus_files, run_all

SEEDS = range(1, 6)
MOST_MEAN_RATIO = 0.80
LEAST_SATISFACTION = 95


@dataclass
class Row:
    """One file, by the median of the seeds."""

    name: str
    people: int
    score: float
    best: float
    satisfaction: float

    @property
    def ratio(self) -> float:
        return self.score / self.best


def measure(path: Path, best: float) -> Row | None:
    results = run_all([[path, "--seed", seed, "--bitrate", 200000] for seed in SEEDS])
    if not all(results):
        return None
    runs = [result["passengers"] for result in results]
    return Row(path.stem, runs[0]["total"], statistics.median(run["score"] for run in runs), best,
               statistics.median(run["mean_satisfaction"] for run in runs))


def scores(quick: bool) -> bool:
    """Our scores over the best course team's: 200 kbit/s, median of seeds 1 to 5."""
    files = [path for path in corpus_files() if not quick or path.stem == "proj11acceptance2"]
    with (CORPUS / "reference_scores.tsv").open() as table:
        best = {row["file"]: float(row["best"]) for row in csv.DictReader(table, delimiter="\t")}
    rows = [row for path in files if (row := measure(path, best[path.name]))]
    if not rows or len(rows) < len(files):
        return False

    print(f"{'file':20}{'people':>7}{'score':>9}{'best':>9}{'ratio':>7}{'satisfaction':>14}")
    for row in rows:
        print(f"{row.name:20}{row.people:7}{row.score:9.1f}{row.best:9.1f}"
              f"{row.ratio:7.2f}{row.satisfaction:14.1f}")
    ratio = statistics.geometric_mean(row.ratio for row in rows)
    by_file = statistics.fmean(row.satisfaction for row in rows)
    by_person = statistics.fmean([row.satisfaction for row in rows], [row.people for row in rows])
    print(f"geometric mean of the ratios: {ratio:.3f}")
    print(f"mean satisfaction: {by_file:.1f} over files, {by_person:.1f} over passengers")

    unmet = [f"{row.name} scores worse than the best team" for row in rows if row.ratio > 1]
    if not quick and ratio > MOST_MEAN_RATIO:
        unmet.append(f"the geometric mean is above {MOST_MEAN_RATIO}")
    if by_file < LEAST_SATISFACTION:
        unmet.append(f"mean satisfaction is below {LEAST_SATISFACTION}")
    for condition in unmet:
        print(f"unmet: {condition}")
    return not unmet
