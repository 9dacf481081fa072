"""Lines the reference systems' scores up with the compared items.

Unlike a target, a reference may lack some items. Its scores are then NaN there, and no item is dropped for it.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from integrity.comparison.columns import field_of
from integrity.comparison.items import Condition, ItemScores, matching_ids, per_item
from integrity.comparison.remarks import Remarks
from integrity.scores.system import System
from integrity.stats.estimate import Values

# The contamination test uses only the items that every reference has, so one sparse reference would starve it.
_LEAST_SHARE_OF_ITEMS = 0.9


def reference_per_item(reference: System, conditions: Sequence[Condition], remarks: Remarks) -> ItemScores:
    """Reduce a reference to one row an item. `--where` applies only if the reference has those columns."""
    has_columns = bool(reference.records) and all(
        field_of(reference.records[0], column) is not None for column, _ in conditions
    )
    return per_item(reference, conditions if has_columns else (), remarks)


def reference_scores(
    references: Sequence[ItemScores], first_target: ItemScores, ids: Sequence[str], remarks: Remarks
) -> dict[str, Values]:
    """Return each reference's scores on the first target's `ids`, leaving out a reference that lacks too many."""
    scores_by_name = {}
    for reference in references:
        name = reference.system.name
        mapping = matching_ids(reference, first_target, remarks)
        scores = scores_in_order(reference, {target_id: reference.rows[id_] for id_, target_id in mapping.items()}, ids)
        lacking = int(np.isnan(scores).sum())
        shortfall = f"the reference {name} lacks {lacking:,} of the {len(ids):,} items"
        if lacking > (1 - _LEAST_SHARE_OF_ITEMS) * len(ids):
            remarks.warnings.append(f"{shortfall}, so it was left out.")
            continue
        if lacking:
            remarks.warnings.append(f"{shortfall}, so those are left out of the contamination test.")
        scores_by_name[name] = scores
    return scores_by_name


def scores_in_order(control: ItemScores, rows: Mapping[str, int], ids: Sequence[str]) -> Values:
    """Return the control's score for each of `ids`, which `rows` maps to the control's rows."""
    scores = control.system.function(control.statistics)
    return np.array([scores[rows[id_]] if id_ in rows else np.nan for id_ in ids])
