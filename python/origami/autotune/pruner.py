"""The callback that Triton's autotuner calls for each new key."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from .. import origami as _core
from .._torch import get_hardware, is_compiling
from .._triton import SETTING_PATTERNS, make_config_reader
from .arguments import Arguments, InferenceError, NamesByRole, Operation, Source, match_names, read_source, read_tensor
from .attention import ATTENTION
from .gemm import GEMM
from .moe import MOE

_Problem = _core.problem_t | _core.moe_problem_t | _core.attention_problem_t

# In the order in which signatures are tested: an MoE kernel may also have M, N and K.
_OPERATIONS = (ATTENTION, MOE, GEMM)


def top_configs(
    count: int = 8,
    *,
    hardware: _core.hardware_t | str | os.PathLike[str] | None = None,
    profile: Sequence[_core.profile_entry_t] | None = None,
    problem: Mapping[str, Any] | _Problem | None = None,
    **sources: Source,
) -> dict[str, Any]:
    """Returns the `prune_configs_by` of a GEMM, MoE or attention kernel, which keeps `count` configs for each size.

    If the launch does not determine the problem, or the GPU is unknown, it warns and keeps every config. It also keeps
    every config under torch.compile.

    Args:
        hardware: A hardware_t, or an argument of `find_gpu`. By default, the GPU that holds the first tensor.
        profile: Fitted constants, from `read_profile`. By default, the file that ORIGAMI_PROFILE names.
        problem: Constant fields of the problem, such as {"a_dtype": "f4", "a_mx_block_size": 32}, or a whole problem.
        sources: For a kernel with unconventional names, the name of an argument or a function of the dict of
            arguments. A keyword is a field of the problem (tokens, q_heads), a setting (block_m, group_m, split_k), or
            a role: m, n, k, a_k_stride, b_k_stride, scale_block, and the tensors a, b and out, or q, k and v.
    """
    if not isinstance(count, int) or count < 1:
        raise ValueError(f"count is {count!r}, but it must be an integer of at least 1")
    if isinstance(hardware, str | os.PathLike):
        hardware = _core.find_gpu(hardware)
    fields = problem.__getstate__() if isinstance(problem, _Problem) else problem or {}
    return {"early_config_prune": _Pruner(count, hardware, profile, fields, sources)}


def _get_keywords(operation: Operation) -> set[str]:
    return {*operation.keywords, *operation.problem_type._fields, *SETTING_PATTERNS}


def _list_operations(fields: Mapping[str, Any], sources: Mapping[str, Source]) -> list[Operation]:
    """The operations that accept these arguments of top_configs. A misspelling fails here, before the first launch."""
    operations = [operation for operation in _OPERATIONS if sources.keys() <= _get_keywords(operation)]
    if not operations:
        if unknown := sources.keys() - set().union(*map(_get_keywords, _OPERATIONS)):
            raise TypeError(f"top_configs has no argument {min(unknown)!r}")
        raise TypeError(f"top_configs got {', '.join(sources)}, which belong to different operations")
    accepting = [operation for operation in operations if fields.keys() <= set(operation.problem_type._fields)]
    (accepting or operations)[-1].problem_type(**fields)
    return accepting


class _Pruner:
    """Caches what depends only on the kernel's signature and the device. Every call reads and ranks every config."""

    def __init__(
        self,
        count: int,
        hardware: _core.hardware_t | None,
        profile: Sequence[_core.profile_entry_t] | None,
        fields: Mapping[str, Any],
        sources: Mapping[str, Source],
    ) -> None:
        self._count = count
        self._hardware = hardware
        self._profile = profile
        self._fields = dict(fields)
        self._operations = _list_operations(fields, sources)
        self._sources = {role: source for role, source in sources.items() if role not in SETTING_PATTERNS}
        settings = {role: source for role, source in sources.items() if role in SETTING_PATTERNS}
        self._computed_settings = {role: source for role, source in settings.items() if callable(source)}
        self._setting_names = {role: role if callable(source) else source for role, source in settings.items()}
        self._config_reader = make_config_reader(self._setting_names)
        self._signatures: dict[tuple[str, ...], tuple[Operation, NamesByRole]] = {}
        self._hardware_by_device: dict[Any, _core.hardware_t] = {}

    def __call__(self, configs: Sequence[Any], positional: Mapping[str, Any], /, **keywords: Any) -> list[Any]:
        if is_compiling():
            return list(configs)  # Dynamo traces this function, and cannot trace into an extension.
        try:
            indices = self._rank(configs, {**positional, **keywords})
        except InferenceError as error:
            warnings.warn(f"origami.top_configs keeps every config: {error}", stacklevel=2)
            return list(configs)
        # If the model rejects every config, the compiler decides.
        return [configs[index] for index in indices] or list(configs)

    def _rank(self, configs: Sequence[Any], values: dict[str, Any]) -> list[int]:
        operation, names_by_role = self._match_signature(tuple(values))
        stated = {role: read_source(role, source, values) for role, source in self._sources.items()} | self._fields
        hardware = self._hardware or self._query_hardware(values)
        field_names = operation.problem_type._fields
        fields = {name: value for name, value in stated.items() if name in field_names}
        if len(fields) < len(field_names):
            fields = operation.infer_fields(Arguments(values, names_by_role, stated)) | fields
        if self._computed_settings:
            configs = [_compute_settings(config, self._computed_settings, values) for config in configs]
        try:
            problem = operation.problem_type(**fields)
            return _core._prune(problem, hardware, self._config_reader, configs, values, self._count, self._profile)
        except (RuntimeError, TypeError, ValueError) as error:
            raise InferenceError(str(error)) from None

    def _match_signature(self, names: tuple[str, ...]) -> tuple[Operation, NamesByRole]:
        if (match := self._signatures.get(names)) is None:
            matches = [(operation, match_names(operation.patterns, names)) for operation in self._operations]
            match = next((each for each in matches if each[0].is_signature(each[1])), matches[-1])
            self._signatures[names] = match
        return match

    def _query_hardware(self, values: Mapping[str, Any]) -> _core.hardware_t:
        tensor = next(filter(None, map(read_tensor, values, values.values())), None)
        if tensor is None:
            raise InferenceError("no argument is a tensor, so the GPU is unknown; pass hardware")
        device = tensor.value.device
        if (hardware := self._hardware_by_device.get(device.index)) is None:
            try:
                hardware = self._hardware_by_device[device.index] = get_hardware(device)
            except RuntimeError as error:
                raise InferenceError(str(error)) from None
        return hardware


def _compute_settings(
    config: Any, functions: Mapping[str, Callable[[Mapping[str, Any]], Any]], values: Mapping[str, Any]
) -> SimpleNamespace:
    """A copy of `config` with the result of each function among its kwargs."""
    arguments = {**values, **config.kwargs}
    kwargs = {**config.kwargs, **{setting: function(arguments) for setting, function in functions.items()}}
    return SimpleNamespace(kwargs=kwargs, num_warps=config.num_warps, num_stages=config.num_stages)
