"""The names that Triton kernels give their settings. The extension's _config_reader_t reads the values."""

import re
from collections.abc import Mapping
from typing import Any

from . import origami as _core

_BLOCK = r"(b|blk|block|tile)(_size)?_?"

# Each pattern must match a whole name, in any case.
SETTING_PATTERNS = {
    "block_m": _BLOCK + r"m(_size)?",
    "block_n": _BLOCK + r"n(_size)?",
    "block_k": _BLOCK + r"k(_size)?",
    "group_m": r"(swizzle_)?group(_size)?_?m",
    "split_k": r"split_?k|k_?splits?|num_ksplit",
    "kv_splits": r"(num_)?(kv_)?splits|split_?kv",
    "packed_heads": r"packed_heads",
    "num_warps": r"num_warps",
    "num_stages": r"num_stages",
    "waves_per_eu": r"waves_per_eu",
    "kpack": r"kpack",
    "matrix_instr_nonkdim": r"matrix_instr_nonkdim",
}


def make_config_reader(names: Mapping[str, str]) -> _core._config_reader_t:
    """`names` maps a setting to the kernel's name for it, which replaces the setting's pattern."""
    settings = {name: setting for setting, name in names.items()}
    patterns = {setting: pattern for setting, pattern in SETTING_PATTERNS.items() if setting not in names}

    def find_setting(name: str) -> str | None:
        matches = (setting for setting, pattern in patterns.items() if re.fullmatch(pattern, name, re.IGNORECASE))
        return settings.get(name) or next(matches, None)

    return _core._config_reader_t(find_setting)


DEFAULT_READER = make_config_reader({})


def read_triton_config(config: Any) -> _core.config_t:
    """Converts a triton.Config, or a dict such as an entry of a vLLM tuned-config file, to a config_t.

    Raises:
        ValueError: A tile dimension is missing, or a setting is not a non-negative integer.
    """
    return DEFAULT_READER.read(config)
