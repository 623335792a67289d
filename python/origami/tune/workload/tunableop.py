"""Parses the rows of PyTorch TunableOp's results and untuned files."""

import functools
import re

from .gemm import Gemm, parse_count, parse_type

_ROW = re.compile(r"""(\w*Gemm\w*TunableOp)_([\w:<>]*)["' ]*(?:[,;\t]["' ]*([^,;"'\s]*)|\s*$)""")
_TYPE = r"(Float\d_e\dm\d[a-z]*(?:_x2)?|[^_]+)"
_PLAIN_SIGNATURE = re.compile(rf"{_TYPE}_[NT]{{2}}")
_SCALED_SIGNATURE = re.compile(rf"{_TYPE}_{_TYPE}_{_TYPE}_[NT]{{2}}")
_KEY = re.compile(r"([nt])([nt])_(\d+)_(\d+)_(\d+)(?:_B_(\d+))?(?:_(?!B_)[a-z]\w*)?", re.IGNORECASE)
_TYPE_ALIASES = {"tf32": "f32", "c10::complex<float>": "c32", "c10::complex<double>": "c64"}


def parse_tunableop_entry(text: str) -> tuple[tuple[Gemm, ...], int]:
    """`text` starts at the operator's name. Verbose-mode messages, which also name an operator, give no GEMM."""
    row = _ROW.match(text)
    return (_convert_row(row[1], row[2], row[3] or ""),) if row else (), 1


@functools.lru_cache(maxsize=1 << 16)
def _convert_row(operator: str, signature: str, key: str) -> Gemm:
    is_scaled = operator.startswith("Scaled")
    types = (_SCALED_SIGNATURE if is_scaled else _PLAIN_SIGNATURE).fullmatch(signature)
    if types is None:
        raise ValueError(f"operator {operator}_{signature} does not end in its types and transposes")
    fields = _KEY.fullmatch(key)
    if fields is None or ("Batched" in operator and fields[6] is None):
        raise ValueError(f"key is {key[:80]!r}, expected <transposes>_<m>_<n>_<k>[_B_<batch>]")
    type_names = [parse_type("the operator's type", _TYPE_ALIASES.get(name, name)) for name in types.groups()]
    b_type, a_type, d_type = type_names if is_scaled else type_names * 3  # PyTorch's mat1 is BLAS's B.
    m, n, k, batch = map(parse_count, Gemm._fields, fields.groups("1")[2:])
    return Gemm(m, n, k, batch, fields[1].upper(), fields[2].upper(), a_type, b_type, d_type)
