"""Decides which problems fail a check, given a team's settings, waivers and baseline."""

import dataclasses
import re
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

import msgspec

from integrity.errors import InputError
from integrity.findings.results import Check, Status
from integrity.formatting import unknown_name_remedy
from integrity.records.read import read_records
from integrity.toml_files import read_toml

CONFIG_FILE_NAME = "integrity.toml"
_ONE_FINDING = re.compile(r"(?P<check>[^:]+):[0-9a-f]{16}")
_FIELD_ROLES = ("question", "answer", "choices", "context", "id")

# The findings of an earlier run, each as its check's id and its own key.
Baseline = Collection[tuple[str, str]]
_Proportion = Annotated[float, msgspec.Meta(gt=0, le=1)]


class Thresholds(msgspec.Struct, forbid_unknown_fields=True):
    """The limits that the checks of a data set apply."""

    similarity: _Proportion = 0.8  # Records are alike from this Jaccard similarity on.
    shortcut: _Proportion = 0.05  # A guess may score this far above chance. Five times as far fails.
    precision: _Proportion = 0.05  # The test split should be able to detect a difference of this size.


class Config(msgspec.Struct, forbid_unknown_fields=True):
    """A team's settings, as `integrity.toml` gives them."""

    strict: bool = False
    group: str | None = None
    fields: dict[str, str] = {}
    thresholds: Thresholds = msgspec.field(default_factory=Thresholds)
    waivers: dict[str, str] = {}  # The reason for each waiver, by a check's id or by CHECK:KEY for one finding.

    def waiver_of(self, check_id: str, key: str) -> str | None:
        """Return the reason for which a finding is waived, by itself or with its whole check."""
        return self.waivers.get(f"{check_id}:{key}") or self.waivers.get(check_id)


def read_config(path: Path | None, check_ids: Collection[str]) -> Config:
    """Read a file of settings, whose waivers must be among `check_ids`. Without a file, the defaults apply."""
    if path is None:
        return Config()
    try:
        config = msgspec.convert(read_toml(path), Config)
    except msgspec.ValidationError as error:
        keys = ", ".join([*Config.__struct_fields__, *(f"thresholds.{name}" for name in Thresholds.__struct_fields__)])
        raise InputError(f"{path}: {error}. The keys are {keys}.") from None
    for table, allowed_names in ((config.waivers, check_ids), (config.fields, _FIELD_ROLES)):
        for name, value in table.items():
            one_finding = _ONE_FINDING.fullmatch(name) if table is config.waivers else None
            if table is config.waivers and ":" in name and not one_finding:
                raise InputError(
                    f'{path}: {name!r} names no finding. Write "CHECK:KEY", with the `key` that --json gives for it.'
                )
            if (one_finding["check"] if one_finding else name) not in allowed_names:
                raise InputError(f"{path}: {name!r} is unknown. {unknown_name_remedy(name, allowed_names)}")
            if not value.strip():
                raise InputError(f"{path}: {name!r} is empty. A waiver needs its reason, and a field its name.")
    return config


def read_baseline(path: Path | None) -> Baseline:
    """Read the problems that an earlier run found from its JSON."""
    if path is None:
        return set()
    document: Any = read_records(path).document
    try:
        return {
            (check["id"], finding["key"])
            for check in document["checks"]
            for finding in check["findings"]
            if finding.get("status") not in (Status.PASS, Status.MANUAL)
        }
    except (KeyError, TypeError, AttributeError):
        raise InputError(f"{path}: is not a baseline. Write one with `integrity check DIR -o baseline.json`.") from None


def settled(check: Check, config: Config, baseline: Baseline) -> Check:
    """Give a check its final status, in view of `strict`, the waivers and the baseline.

    A problem that is waived or already known still shows, as a warning. It never becomes a pass.
    """
    if not check.status.is_problem:
        return check
    new_findings = []
    known_findings = []
    waived_findings = []
    for finding in check.findings:
        if reason := config.waivers.get(f"{check.id}:{finding.key}"):
            waived_findings.append(dataclasses.replace(finding, waived=reason))
        elif finding.status.is_problem and (check.id, finding.key) in baseline:
            known_findings.append(dataclasses.replace(finding, known=True))
        else:
            new_findings.append(finding)

    waiver = config.waivers.get(check.id)
    failing_statuses = (Status.FAIL, Status.WARN) if config.strict else (Status.FAIL,)
    fails = not waiver and any(finding.status in failing_statuses for finding in new_findings)
    detail = check.detail
    if known_findings:
        detail += f" ({len(known_findings):,} in the baseline)"
    if waived_findings:
        detail += f" ({len(waived_findings):,} waived)"
    return dataclasses.replace(
        check,
        status=Status.FAIL if fails else Status.WARN,
        detail=detail,
        findings=(*new_findings, *known_findings, *waived_findings),
        waived=waiver,
    )
