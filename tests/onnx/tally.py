"""Counts the verdicts on random graphs, and notices when too few of them compared anything."""

from collections import Counter, defaultdict

from comparison import Outcome

ALL = "all graphs"
# With fewer graphs than this, a share says too little.
ENOUGH = 6


class Share:
    """How often something holds, for each operator and for all graphs, and how often it must."""

    def __init__(self, claim, least_overall, least_each):
        self.claim, self.least_overall, self.least_each = claim, least_overall, least_each
        self.samples = defaultdict(list)

    def add(self, names, holds):
        for name in names:
            self.samples[name].append(holds)

    def shortfalls(self):
        for name, samples in sorted(self.samples.items()):
            least = self.least_overall if name == ALL else self.least_each
            if len(samples) >= ENOUGH and sum(samples) < least * len(samples):
                yield f"{name}: {sum(samples)} of {len(samples)} {self.claim}; {least:.0%} must"


class Tally:
    def __init__(self):
        self.counts = defaultdict(Counter)
        self.ran = Share("that have no cause for refusal ran", 0.9, 0.5)
        self.agreed = Share("that lack no scale agreed", 0.8, 0.34)
        self.resembled = Share("approximate results resembled the reference", 0.8, 0.5)

    def add(self, graph, verdict):
        names = {ALL, *graph.operators}
        for name in {ALL, verdict.culprit} if verdict.culprit else names:
            self.counts[name][verdict.outcome] += 1
        if graph.may_refuse or verdict.outcome.fails:
            return
        self.ran.add(names, verdict.outcome not in (Outcome.REFUSED, Outcome.HOST))
        if not graph.may_guess:
            self.agreed.add(names, verdict.outcome == Outcome.AGREED)
        for name, close in verdict.resembling.items():
            self.resembled.add([ALL, name], close)

    def table(self):
        rows = [f"{'':26}" + "".join(f"{outcome.value:>12}" for outcome in Outcome)]
        for name in sorted(self.counts, key=lambda name: (name == ALL, name.lower())):
            cells = (self.counts[name][outcome] or "." for outcome in Outcome)
            rows.append(f"{name:26}" + "".join(f"{cell:>12}" for cell in cells))
        return "\n".join(rows)

    def shortfalls(self):
        shares = (self.ran, self.agreed, self.resembled)
        found = [shortfall for share in shares for shortfall in share.shortfalls()]
        return found if self.counts[ALL][Outcome.AGREED] else [*found, "no graph agreed"]
