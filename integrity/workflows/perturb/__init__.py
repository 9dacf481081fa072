"""Makes twins of a benchmark's items, which no model has seen and whose answers stay right.

`twins` changes one item, by `choices`, `names` and `code`. Whatever cannot be changed with certainty raises
`UnsafeError`, and the item is left out with that reason. `lm_eval_tasks` writes what runs the twins.
"""

from integrity.workflows.perturb.api import Perturbed, perturb

__all__ = ["Perturbed", "perturb"]
