"""The steps of `compare` in order, from the user's files to an analysis."""

import dataclasses

from integrity.audit.folder import Audit
from integrity.audit.layout import ANALYSIS
from integrity.comparison import describe, scoring
from integrity.comparison.effects import effects
from integrity.comparison.items import per_item
from integrity.comparison.pairs import compare_pairs
from integrity.comparison.rankings import rankings
from integrity.comparison.remarks import Remarks
from integrity.comparison.results import Analysis, Settings
from integrity.comparison.standings import standings
from integrity.comparison.twins import twin_drops
from integrity.files import write_json
from integrity.reporting import page
from integrity.reporting.wording.comparison import sentences
from integrity.workflows.compare.controls import name_originals, reference_per_item, reference_scores, twin_scores
from integrity.workflows.compare.pairing import pair_up
from integrity.workflows.compare.request import Slicing, Sources
from integrity.workflows.compare.systems import load_by_role


def analyse(sources: Sources, slicing: Slicing, settings: Settings) -> Analysis:
    """Read the scores, line them up by item, and ask every question of them."""
    remarks = Remarks()
    systems = load_by_role(sources, remarks)
    targets = [per_item(system, sources.conditions, remarks) for system in systems.targets]
    paired, ids, rule = pair_up(targets, slicing, settings, remarks)

    references = [reference_per_item(system, sources.conditions, remarks) for system in systems.references]
    on_originals = reference_scores(references, targets[0], ids, remarks)
    if sources.originals is not None:
        name_originals(systems.twins, sources.originals)
    on_twins = twin_scores(systems.twins, [*targets, *references], ids, remarks)

    comparisons = compare_pairs(paired, remarks.warnings)
    average, subjects = scoring.averaging(paired, targets, remarks)
    analysis = Analysis(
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
        standings=tuple(standings(paired, comparisons)),
    )
    return dataclasses.replace(analysis, sentences=tuple(sentences(analysis, rule)))


def save_in_audit(analysis: Analysis, audit: Audit) -> Analysis:
    """Save the analysis and rewrite the audit's page. If the audit is read-only, return the analysis with a warning."""
    try:
        write_json(audit.path / ANALYSIS, analysis)
        page.write(audit)
    except OSError as error:
        warning = f"the analysis could not be saved in the audit ({error})."
        return dataclasses.replace(analysis, warnings=(*analysis.warnings, warning))
    return analysis
