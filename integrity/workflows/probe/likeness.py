"""Tests, without a model, whether the held-out items are like the benchmark's."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from integrity.benchmark.item import Item
from integrity.formatting import count
from integrity.workflows.probe.formats import formats_for
from integrity.workflows.probe.material import Material, content_of
from integrity.workflows.probe.trial import NotApplicableError
from integrity.workflows.probe.words import bags_of_words, standardised_presence

_FEWEST_ITEMS = 10
_DRAWS = 999
_DRAWS_AT_ONCE = 100  # to bound the memory
_ROUNDING = 1e-12
# Together these withhold the verdict on about one random split in forty.
_WORDS_P = 0.02
_LENGTH_P = 0.005
_NEAR_COPIES_P = 0.001
_LEAST_LIKENESS_OF_NEAR_COPY = 0.7  # the cosine of two bags of words
_TEXTS_COMPARED_AT_ONCE = 100  # to bound the memory


def require_control(material: Material) -> None:
    """Raise `NotApplicableError` unless there are held-out items that can stand for unseen items of the benchmark."""
    if material.held_out is None:
        raise NotApplicableError("It needs --held-out: items like the benchmark's that the model cannot have seen.")
    items, held_out = material.items, material.held_out_items
    if min(len(items), len(held_out)) < _FEWEST_ITEMS:
        raise NotApplicableError(
            f"A control needs {_FEWEST_ITEMS} items on each side. There are {count(len(items), 'item')} to probe, "
            f"and {count(len(held_out), 'held-out item')} that the benchmark lacks."
        )
    if difference := difference_between(items, held_out):
        raise NotApplicableError(f"The held-out items are not like the benchmark's: {difference}.")
    if copies := _excess_of_near_copies(material):
        raise NotApplicableError(
            f"Of {count(len(held_out), 'held-out item')}, {copies:,} are near copies of the benchmark's, "
            "so a model that saw the benchmark would know them too. Give new items."
        )


def _excess_of_near_copies(material: Material) -> int:
    """Count the held-out items that nearly copy one of the benchmark, or give 0 if its own items do so as often.

    Items that a template wrote are all near copies, and those that were held out of them by chance are a sound control.
    """
    published, held_out = material.all_items, material.held_out_items
    bags = bags_of_words([" ".join(content_of(item)).casefold() for item in (*published, *held_out)])
    columns = bags[: len(published)].T.tocsr()

    def with_near_copy(rows: Sequence[int], *, are_published: bool) -> int:
        items = 0
        for first in range(0, len(rows), _TEXTS_COMPARED_AT_ONCE):
            likeness = bags[list(rows[first : first + _TEXTS_COMPARED_AT_ONCE])] @ columns
            near = (likeness >= _LEAST_LIKENESS_OF_NEAR_COPY).sum(axis=1)
            items += int(np.sum(near > (1 if are_published else 0)))  # A published item meets itself.
        return items

    copies = with_near_copy(range(len(published), bags.shape[0]), are_published=False)
    if not copies:
        return 0
    probed = set(map(content_of, material.items))
    own = with_near_copy([row for row, item in enumerate(published) if content_of(item) in probed], are_published=True)
    table = [[copies, len(held_out) - copies], [own, len(probed) - own]]
    return copies if stats.fisher_exact(table, alternative="greater").pvalue <= _NEAR_COPIES_P else 0


def difference_between(items: Sequence[Item], held_out: Sequence[Item]) -> str | None:
    """Say what tells the two sets apart, if anything does."""
    way = formats_for([*items, *held_out])[0]
    texts = [way.whole(item) for item in (*items, *held_out)]
    if (p := _bag_of_words_p(texts, len(items))) <= _WORDS_P:
        return f"a bag of words tells them apart (p = {p:.2g})"
    lengths = [len(text) for text in texts]
    if (p := stats.mannwhitneyu(lengths[: len(items)], lengths[len(items) :]).pvalue) <= _LENGTH_P:
        return f"their lengths differ (p = {p:.2g})"
    return None


def _bag_of_words_p(texts: Sequence[str], in_first_set: int) -> float:
    """Test whether the sets differ in their words as a whole, or in any one word, by dealing the texts out anew.

    The first statistic is the distance between the sets' mean bags, without what each text shares with itself. It is
    blind to a single telling word, so the second is the greatest difference in how many texts have a word.
    """
    bags = bags_of_words(texts)
    mean_bag = bags.mean(axis=0)
    with_itself = bags.multiply(bags).sum(axis=1) - 2 * (bags @ mean_bag)  # but for a constant, once the mean is taken
    presence = standardised_presence(bags)
    in_second_set = len(texts) - in_first_set
    sides = np.repeat([1 / in_first_set, -1 / in_second_set], [in_first_set, in_second_set])
    dealt = np.tile(sides, (_DRAWS + 1, 1))  # The first stays as the sets were given.
    dealt[1:] = np.random.default_rng(0).permuted(dealt[1:], axis=1)
    distances, greatest_differences = [], []
    for some in np.split(dealt, range(_DRAWS_AT_ONCE, len(dealt), _DRAWS_AT_ONCE)):
        distances += list(np.square(some @ bags).sum(axis=1) - np.square(some) @ with_itself)
        greatest_differences += list(np.abs(some @ presence).max(axis=1))
    p_values = [np.mean(np.array(values) >= values[0] - _ROUNDING) for values in (distances, greatest_differences)]
    return min(1.0, len(p_values) * float(min(p_values)))
