"""What ratings say of each rater, and of each pair of systems."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np
from scipy import stats

from integrity.stats.estimate import NAN, mean
from integrity.stats.multiple import adjust
from integrity.stats.paired import Factor, widened, wilcoxon
from integrity.workflows.agreement.ratings import Rating


@dataclass(frozen=True)
class Rater:
    name: str
    ratings: int
    agrees: float
    """The share of the other ratings of the same outputs that equal this rater's."""
    bias: float
    """Against those: the mean difference on an interval scale, the share higher less the share lower on an ordinal."""
    bias_interval: tuple[float, float]
    order_effect: float
    """Spearman's correlation of rating with order."""
    order_p: float


@dataclass(frozen=True)
class Preference:
    a: str
    b: str
    items: int
    net_wins: float
    """The share of comparisons in which `a` is rated higher, less the share in which `b` is."""
    p: float
    """For these raters, on new items."""
    p_new_raters: float
    """For new raters too."""
    raters: int
    """Those who rated both on some item."""
    raters_agreeing: int


def _sign(a: Rating, b: Rating) -> float:
    return float(np.sign(float(a.value) - float(b.value)))


def raters(ratings: Sequence[Rating], units: Iterable[list[Rating]], level: str) -> tuple[Rater, ...]:
    pairs, given = defaultdict(list), defaultdict(list)
    for own, other in (pair for unit in units for pair in product(unit, unit) if pair[0] is not pair[1]):
        pairs[own.rater].append((own, other))
    for rating in ratings:
        given[rating.rater].append(rating)
    found = []
    for name, rated in sorted(given.items()):
        bias, interval, effect, p = NAN, (NAN, NAN), NAN, NAN
        if level != "nominal" and pairs[name]:
            gaps = [_sign(a, b) if level == "ordinal" else float(a.value) - float(b.value) for a, b in pairs[name]]
            estimate = mean(np.array(gaps), np.array([a.item for a, _ in pairs[name]]))
            bias, interval = estimate.value, estimate.interval(0.05)
        orders, values = [own.order for own in rated], [own.value for own in rated]
        if level != "nominal" and len(rated) >= 10 and len(set(orders)) > 1 and len(set(values)) > 1:
            effect, p = map(float, stats.spearmanr(orders, values))
        agrees = float(np.mean([a.value == b.value for a, b in pairs[name]])) if pairs[name] else NAN
        found.append(Rater(name, len(rated), agrees, bias, interval, effect, p))
    adjusted = adjust([own.order_p for own in found], "holm")
    return tuple(replace(own, order_p=p) for own, p in zip(found, adjusted, strict=True))


def preferences(units: dict[tuple[str, str], list[Rating]]) -> tuple[Preference, ...]:
    """Only the order of two ratings counts, within one rater wherever somebody rated both. The item is the unit."""
    items, systems = (sorted({key[at] for key in units}) for at in (0, 1))
    found = []
    for a, b in combinations(systems, 2):
        by_item = []
        by_rater: dict[str, list[float]] = defaultdict(list)
        for item in items:
            crossed = list(product(units.get((item, a), ()), units.get((item, b), ())))
            within = [pair for pair in crossed if pair[0].rater == pair[1].rater]
            for pair in within:
                by_rater[pair[0].rater].append(_sign(*pair))
            if crossed:
                by_item.append(np.mean([_sign(*pair) for pair in within or crossed]))
        net, p = (float(np.mean(by_item)), wilcoxon(np.array(by_item))[1]) if by_item else (NAN, NAN)
        leanings = np.array([np.mean(own) for own in by_rater.values()])
        wider = NAN
        if len(leanings) > 1:
            spread = Factor(float(leanings.var(ddof=1)) / len(leanings), 0.0, len(leanings))
            wider = float(np.fmax(p, widened(mean(np.array(by_item)), [spread]).p))
        found.append(Preference(a, b, len(by_item), net, p, wider, len(leanings), int((leanings * net > 0).sum())))
    adjusted = (adjust([getattr(own, name) for own in found], "holm") for name in ("p", "p_new_raters"))
    return tuple(replace(own, p=p, p_new_raters=wider) for own, p, wider in zip(found, *adjusted, strict=True))
