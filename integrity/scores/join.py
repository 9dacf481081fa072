"""Decides which items of two lists are the same: by hash or text where both have them, and otherwise by id."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from integrity.errors import InputError
from integrity.scores.by_content import pair_by_hash, pair_by_text, texts_agree

_MAX_DIGITS_OF_A_RUNNING_NUMBER = 19  # A longer run of digits is rather a hash.


@dataclass(frozen=True)
class Side:
    """One of the two lists of items, such as a system's or an audit's. Its mappings go by id, and may have gaps."""

    label: str
    """What messages call this side."""
    ids: Sequence[str]
    """Each item's id, once."""
    texts: Mapping[str, str] = field(default_factory=dict)
    hashes: Mapping[str, str] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)
    """The benchmark's own ids, if a harness has numbered the items anew."""
    numbered_by_position: bool = False


def join(ours: Side, theirs: Side, notes: list[str], warnings: list[str]) -> dict[str, str]:
    """Map our id to their id, for each item that both sides have. Raise an InputError if a join would be unsafe."""
    their_ids = set(theirs.ids)
    by_id = {item_id: item_id for item_id in ours.ids if item_id in their_ids}
    if ours.texts and ours.texts is theirs.texts:  # The two sides are columns of one table.
        return by_id
    by_content = _join_by_content(ours, theirs, by_id, notes)
    if by_content is not None:
        return by_content
    _refuse_different_questions(ours, theirs, by_id)

    aliases = ours.aliases if len(by_id) < len(ours.ids) else {}  # No other ids could join more than all the items.
    by_alias = {item_id: alias for item_id, alias in aliases.items() if alias in their_ids}
    is_one_to_one = len(by_alias) == len(set(by_alias.values()))
    if is_one_to_one and len(by_alias) > len(by_id):
        notes.append(f"{ours.label}: joined to {theirs.label} by the benchmark's own ids")
        return by_alias
    if not by_id:
        raise InputError(
            f"{ours.label} and {theirs.label} have no item in common: "
            f"their ids look like {ours.ids[0]!r} and {theirs.ids[0]!r}. "
            "Use the same ids in both, or add the question's text to both."
        )
    _check_join_by_position(ours, theirs, warnings)
    _check_first_numbers(ours, theirs, warnings)
    return by_id


def _join_by_content(ours: Side, theirs: Side, by_id: dict[str, str], notes: list[str]) -> dict[str, str] | None:
    """Join by hash or else by text. Return None if neither pairs half the items of the shorter side."""
    enough = max(1, min(len(ours.ids), len(theirs.ids)) // 2)
    method, pairs = "hash", pair_by_hash(ours.hashes, theirs.hashes)
    if len(pairs) < enough:
        method, pairs = "text", pair_by_text(_texts_of_items(ours), _texts_of_items(theirs))
    if len(pairs) < enough:
        return None
    if all(our_id == their_id for our_id, their_id in pairs.items()):
        # The content bears the ids out, so they also serve for the items whose text was changed a little.
        return {item_id: item_id for item_id in by_id if item_id in pairs or _is_same_item(ours, theirs, item_id)}
    notes.append(f"{ours.label}: joined to {theirs.label} by {method}, because their ids differ")
    return pairs


def _texts_of_items(side: Side) -> dict[str, str]:
    return {item_id: side.texts[item_id] for item_id in side.ids if item_id in side.texts}


def _is_same_item(ours: Side, theirs: Side, item_id: str) -> bool:
    if item_id in ours.texts and item_id in theirs.texts:
        return texts_agree(ours.texts[item_id], theirs.texts[item_id])
    return ours.hashes.get(item_id) == theirs.hashes.get(item_id)


def _refuse_different_questions(ours: Side, theirs: Side, by_id: dict[str, str]) -> None:
    """Refuse a join by id if the texts, or else the hashes, show that most of the shared ids name different items."""
    comparable = [item_id for item_id in by_id if item_id in ours.texts and item_id in theirs.texts]
    if not comparable:
        comparable = [item_id for item_id in by_id if item_id in ours.hashes and item_id in theirs.hashes]
    if sum(_is_same_item(ours, theirs, item_id) for item_id in comparable) < len(comparable) / 2:
        raise InputError(
            f"{ours.label} and {theirs.label} have the same ids for different questions. "
            "Check that both are of the same benchmark and split."
        )


def _check_join_by_position(ours: Side, theirs: Side, warnings: list[str]) -> None:
    """Warn if a side has no ids of its own, and refuse it unless both sides are equally long."""
    if not ours.numbered_by_position and not theirs.numbered_by_position:
        return
    without_ids, other = (ours, theirs) if ours.numbered_by_position else (theirs, ours)
    if len(ours.ids) != len(theirs.ids):
        raise InputError(
            f"{without_ids.label} has no id column, and not as many rows as {other.label}. Add the items' ids to it."
        )
    warnings.append(f"{without_ids.label} has no id column, so its rows were joined by position. Add ids to be sure.")


def _check_first_numbers(ours: Side, theirs: Side, warnings: list[str]) -> None:
    """Warn if one side counts from 0 and the other from 1, and refuse them if their last numbers differ by one too."""
    all_ids = [*ours.ids, *theirs.ids]
    if not all(item_id.isdecimal() and len(item_id) <= _MAX_DIGITS_OF_A_RUNNING_NUMBER for item_id in all_ids):
        return
    lower, higher = sorted((ours, theirs), key=lambda side: min(map(int, side.ids)))
    lower_numbers, higher_numbers = set(map(int, lower.ids)), set(map(int, higher.ids))
    if min(lower_numbers) != 0 or min(higher_numbers) != 1:
        return
    problem = f"{higher.label} numbers its items from 1, and {lower.label} from 0"
    if max(higher_numbers) == max(lower_numbers) + 1:
        raise InputError(
            f"{problem}, so a join would shift every score by one. "
            "Number both alike, or add the question's text to both."
        )
    warnings.append(f"{problem}. They were joined by id; check that they are not shifted by one.")
