"""Machine operations that numba lacks. These bodies say what each does; `compiler` gives kernels the fast form."""

from integrity.match.jit import Array, Hash

LANES = 64


def load8(data: Array, at: int) -> Hash:
    return int.from_bytes(data[at : at + 8].tobytes(), "little")


def copy16(source: Array, at: int, target: Array, to: int) -> None:
    target[to : to + 16] = source[at : at + 16]


def copy_lowered(source: Array, at: int, target: Array, to: int) -> Hash:
    """Copy LANES bytes in lower case. Returns one bit for each, set where folding may need more than that."""
    data = source[at : at + LANES].tobytes()
    target[to : to + LANES] = list(data.lower())
    return sum(
        (byte >= 128 or byte in b"\\&%>" or b"](".startswith(data[k : k + 2])) << k for k, byte in enumerate(data)
    )


def word_mask(folded: Array, at: int) -> Hash:
    """One bit for each of LANES bytes, set where it belongs to a word."""
    return sum(
        (byte >= 128 or 97 <= byte <= 122 or 48 <= byte <= 57) << k
        for k, byte in enumerate(folded[at : at + LANES].tolist())
    )


def trailing_zeros(bits: Hash) -> int:
    return (int(bits) & -int(bits)).bit_length() - 1 if bits else 64


def count_ones(bits: Hash) -> int:
    return int(bits).bit_count()


def prefetch(array: Array, at: int) -> None:
    """Start fetching an element into the processor's cache."""
