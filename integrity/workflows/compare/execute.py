"""The steps of `compare` in order, from one task's scores to an analysis."""

from integrity.comparison import describe, scoring
from integrity.comparison.effects import effects
from integrity.comparison.finer import finer_slices
from integrity.comparison.items import ItemScores, per_item
from integrity.comparison.pairs import compare_pairs
from integrity.comparison.rankings import rankings
from integrity.comparison.remarks import Remarks
from integrity.comparison.results import Analysis, Settings
from integrity.comparison.standings import standings
from integrity.comparison.to_report import scores_to_report
from integrity.comparison.twins import twin_drops
from integrity.workflows.compare.caveats import run_caveats, slicing_caveats
from integrity.workflows.compare.controls import reference_per_item, reference_scores
from integrity.workflows.compare.pairing import pair_up
from integrity.workflows.compare.request import Slicing, Sources
from integrity.workflows.compare.systems import Systems, make_comparable
from integrity.workflows.compare.twins import name_originals, twin_scores


def analyse(systems: Systems, sources: Sources, slicing: Slicing, settings: Settings, remarks: Remarks) -> Analysis:
    """Line one task's scores up by item, and ask every question of them. The caller names and words the result."""
    make_comparable(systems, remarks)
    targets = [per_item(system, sources.conditions, remarks) for system in systems.targets]
    paired, ids, rule = pair_up(targets, slicing, settings, remarks)

    references = [reference_per_item(system, sources.conditions, remarks) for system in systems.references]
    on_originals = reference_scores(references, targets[0], ids, remarks)
    if sources.originals is not None:
        name_originals(systems.twins, sources.originals)
    on_twins = twin_scores(systems.twins, [*targets, *references], ids, remarks)

    comparisons = compare_pairs(paired, remarks.warnings)
    average, subjects = scoring.averaging(paired, targets, remarks)
    return Analysis(
        metric=systems.targets[0].metric,
        settings=settings,
        family_size=len(comparisons),
        scores=tuple(describe.slice_scores(paired)),
        gaps=tuple(describe.gaps(paired)),
        comparisons=tuple(comparisons),
        rankings=tuple(rankings(paired, comparisons)),
        effects=tuple(effects(paired, on_originals)),
        twins=tuple(twin_drops(paired, on_originals, on_twins)),
        prompts=tuple(describe.prompt_spreads(paired)),
        sentences=(),
        notes=remarks.distinct_notes,
        warnings=remarks.distinct_warnings,
        lower_is_better=paired.lower_is_better,
        average=average,
        subjects=subjects,
        errors=scoring.errored_samples(targets),
        finer=finer_slices(paired, on_originals),
        to_report=tuple(scores_to_report(paired, on_originals)),
        standings=tuple(standings(paired, comparisons)),
        rule=rule,
        caveats=(*run_caveats(targets, references), *slicing_caveats(slicing)),
        items_scored=max(_items_scored(target, sources) for target in targets),
    )


def _items_scored(target: ItemScores, sources: Sources) -> int:
    """Count the items that a system was run on, with or without a score, but not those that --where leaves out."""
    return len(target.side.ids) if sources.conditions else len(set(target.system.ids))
