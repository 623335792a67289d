"""Parses the bench and profile logs of hipBLASLt and rocBLAS."""

import functools
import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from .gemm import Gemm, parse_count, parse_transpose, parse_type

_SHARED_NAMES = r"trans(?:pose)?[AB]|[abd]_type|batch_count|function"
_BENCH_OPTION = re.compile(rf"-?([mnkfr]|size[mnk]|precision|{_SHARED_NAMES})[ =]+(\S+)")
_PROFILE_ITEM = re.compile(rf"\s*([MNK]|{_SHARED_NAMES}):([^}}]*)")
_MAX_CACHE_SIZE = 1 << 16
_CALL_COUNT = re.compile(r"call_count:([^,}]*)")
_GEMM_FUNCTION = re.compile(r"matmul|(?:rocblas_)?([hsdcz]?)gemm(_batched|_strided_batched)?(?:_ex3?)?(?:_64)?")
_FUNCTION_PREFIX_TYPES = {"h": "f16", "s": "f32", "d": "f64", "c": "c32", "z": "c64"}
_FIELD_ALIASES = {
    "f": "function",
    "r": "precision",
    "transposeA": "transA",
    "transposeB": "transB",
    **{alias: name for name in "mnk" for alias in (name.upper(), f"size{name}")},
}


class _EntryParser:
    """Converts an entry, split into one item for each field, into its GEMMs.

    A library prints its fields in a fixed order. So the indices of the items that define a GEMM are remembered for each
    layout, and those items, which include the field names, are the key of a cache. Matching every item of every line
    takes twice as long.
    """

    def __init__(self, field_pattern: re.Pattern[str]) -> None:
        self._field_pattern = field_pattern
        self._item_getters: dict[tuple[int, bool], Callable[[list[str]], tuple[str, ...]]] = {}
        self._cache: dict[tuple[str, ...], tuple[Gemm, ...]] = {}

    def parse(self, text: str, separator: str) -> tuple[Gemm, ...]:
        items = text.split(separator)
        layout = len(items), "batch_count" in text
        get_items = self._item_getters.get(layout)
        if get_items and (gemms := self._cache.get(get_items(items))):
            return gemms
        fields = {index: field for index, field in enumerate(map(self._field_pattern.match, items)) if field}
        gemms = _convert_fields(tuple([field.groups() for field in fields.values()]), "grouped_gemm" in text)
        if gemms and len(fields) >= len(Gemm._fields):  # A field that is absent here cannot be part of the key.
            if len(self._cache) >= _MAX_CACHE_SIZE:
                self._cache.clear()
            get_items = self._item_getters[layout] = operator.itemgetter(*fields)
            self._cache[get_items(items)] = gemms
        return gemms


_BENCH_PARSER = _EntryParser(_BENCH_OPTION)
_PROFILE_PARSER = _EntryParser(_PROFILE_ITEM)


def parse_bench_entry(text: str) -> tuple[tuple[Gemm, ...], int]:
    """`text` is the command line of hipblaslt-bench or rocblas-bench. Returns its GEMMs and their call count."""
    return _BENCH_PARSER.parse(text.replace("\t", " "), " -"), 1


def parse_profile_entry(text: str) -> tuple[tuple[Gemm, ...], int]:
    """`text` is a YAML flow mapping from `function:` on. Returns its GEMMs and their call count."""
    gemms = _PROFILE_PARSER.parse(text, ",")
    if gemms and "}" not in text:
        raise ValueError("the entry is truncated: it has no closing brace")
    call_count = _CALL_COUNT.match(text, text.rfind("call_count:"))
    return gemms, parse_count("call_count", call_count[1].strip()) if call_count else 1


@functools.lru_cache(maxsize=_MAX_CACHE_SIZE)
def _convert_fields(pairs: Iterable[tuple[str, ...]], is_grouped: bool) -> tuple[Gemm, ...]:
    """Returns one GEMM, one for each problem of a grouped GEMM, or none for another BLAS function."""
    fields: defaultdict[str, list[str]] = defaultdict(list)
    for name, value in pairs:
        fields[_FIELD_ALIASES.get(name, name)].append(value.strip().strip("'\""))

    def get_field(name: str, default: str | None = None) -> str:
        if fields[name]:
            return fields[name][0]
        if default is None:
            raise ValueError(f"{name} is missing")
        return default

    function = _GEMM_FUNCTION.fullmatch(get_field("function", "matmul"))
    if function is None or not any(fields.values()):
        return ()
    for name in "mnk":
        get_field(name)
    counts = [len(fields[name]) for name in "mnk"]
    if len(set(counts)) > 1 or (counts[0] > 1 and not is_grouped):
        raise ValueError(f"m, n and k occur {counts} times; two entries may be interleaved")

    default_type = get_field("precision", _FUNCTION_PREFIX_TYPES.get(function[1], "")) or None
    batch = parse_count("batch_count", get_field("batch_count", None if function[2] else "1"))
    trans_a, trans_b = (parse_transpose(name, get_field(name, "N")) for name in ("transA", "transB"))
    a_type, b_type, d_type = (parse_type(name, get_field(name, default_type)) for name in Gemm._fields[-3:])
    return tuple(
        Gemm(
            parse_count("m", m),
            parse_count("n", n),
            parse_count("k", k),
            batch,
            trans_a,
            trans_b,
            a_type,
            b_type,
            d_type,
        )
        for m, n, k in zip(fields["m"], fields["n"], fields["k"], strict=True)
    )
