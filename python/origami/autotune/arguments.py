"""Finds a kernel's arguments by their role, such as `m` or `out`."""

import functools
import operator
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from .. import origami as _core
from .._torch import get_data_type

Source = str | Callable[[Mapping[str, Any]], Any]
NamesByRole = Mapping[str, tuple[str, ...]]

_POINTER_AFFIXES = re.compile(r"^(desc|ptr)_|_?(ptr|desc|base)$", re.IGNORECASE)


class InferenceError(Exception):
    """The arguments do not determine the problem. The pruner warns with this message and keeps every config."""


def match_names(patterns: Mapping[str, str], names: Iterable[str]) -> NamesByRole:
    """The names that match each role's pattern, ignoring case and affixes such as `_ptr`."""
    stems = {name: _POINTER_AFFIXES.sub("", name) for name in names}
    return {
        role: tuple(name for name, stem in stems.items() if re.fullmatch(pattern, stem, re.IGNORECASE))
        for role, pattern in patterns.items()
    }


@dataclass(slots=True)
class Tensor:
    """What the pruner reads of a tensor argument."""

    name: str
    shape: tuple[int, ...]
    value: Any


@functools.cache
def _find_element_type(dtype: Any) -> _core.data_type_t | None:
    """None for a dtype that does not determine it: kernels pass FP4, INT4 and FP8 data as uint8."""
    try:
        return None if str(dtype).endswith("uint8") else get_data_type(dtype)
    except ValueError:
        return None


def read_tensor(name: str, value: Any) -> Tensor | None:
    """Reads a tensor, or the tensor behind a descriptor. None for any other value."""
    if not hasattr(value, "stride"):
        value = getattr(value, "base", None)
        if not hasattr(value, "stride"):
            return None
    shape = tuple(value.shape)
    for extent in shape:
        if type(extent) is not int:
            return Tensor(name, tuple(_read_integer(name, extent) for extent in shape), value)
    return Tensor(name, shape, value)


def _read_integer(name: str, value: Any) -> int:
    # Converting a torch.SymInt would specialize the caller's graph on its value.
    if type(value).__name__ != "SymInt":
        try:
            return operator.index(value)
        except TypeError:
            pass
    raise InferenceError(f"{name} holds {value!r}, which is not a concrete integer")


def read_source(role: str, source: Source, values: Mapping[str, Any]) -> Any:
    """The argument that `source` names, or the result of calling `source` on the arguments."""
    if callable(source):
        return source(values)
    if source not in values:
        raise ValueError(f"top_configs({role}={source!r}) names no argument; the kernel has {', '.join(values)}")
    return values[source]


class Arguments:
    """The arguments of one launch.

    Attributes:
        values: Every argument, by name.
        stated: The value of each role or problem field that the caller of top_configs gave. It overrides the patterns.
    """

    __slots__ = ("names_by_role", "stated", "values")

    def __init__(self, values: Mapping[str, Any], names_by_role: NamesByRole, stated: Mapping[str, Any]) -> None:
        self.values = values
        self.names_by_role = names_by_role
        self.stated = stated

    def find_integer(self, role: str) -> int | None:
        """None if no scalar argument has that role."""
        if role in self.stated:
            return _read_integer(role, self.stated[role])
        result = None
        for name in self.names_by_role[role]:
            value = self.values[name]
            if type(value) is not int:
                if value is None or read_tensor(name, value):
                    continue
                value = _read_integer(name, value)
            if result not in (None, value):
                raise InferenceError(f'{role} matches {", ".join(self.names_by_role[role])}; pass {role}="NAME"')
            result = value
        return result

    def get_integer(self, role: str) -> int:
        value = self.find_integer(role)
        if value is None:
            raise InferenceError(f'no argument is recognized as {role}; pass {role}="NAME"')
        return value

    def find_tensors(self, role: str) -> list[Tensor]:
        """Every tensor whose name suits the role."""
        if role not in self.stated:
            return [tensor for name in self.names_by_role[role] if (tensor := read_tensor(name, self.values[name]))]
        if tensor := read_tensor(role, self.stated[role]):
            return [tensor]
        raise ValueError(f"top_configs({role}=...) gives {self.stated[role]!r}, not a tensor")

    def get_tensor(self, role: str) -> Tensor:
        """A tensor and a descriptor of it count as one."""
        tensors = self.find_tensors(role)
        if not tensors:
            raise InferenceError(f'no argument is recognized as the tensor {role}; pass {role}="NAME"')
        if any(tensor.shape != tensors[0].shape for tensor in tensors[1:]):
            raise InferenceError(f'{role} matches {", ".join(tensor.name for tensor in tensors)}; pass {role}="NAME"')
        return tensors[0]

    def get_data_type(self, field: str, tensor: Tensor) -> Any:
        """The stated value of the problem's `field`, or else the element type of `tensor`."""
        if field in self.stated:
            return self.stated[field]
        dtype = tensor.value.dtype
        if (data_type := _find_element_type(dtype)) is None:
            raise InferenceError(f'{tensor.name} has dtype {dtype}; state its type: problem={{"{field}": ...}}')
        return data_type

    def find_data_types(self, roles: Mapping[str, str]) -> dict[str, Any]:
        """The type for each field in `roles`, from its role's first tensor. A field without a tensor is omitted."""
        tensors = {field: self.find_tensors(role) for field, role in roles.items()}
        return {field: self.get_data_type(field, found[0]) for field, found in tensors.items() if found}


class Operation(NamedTuple):
    """How to infer one kind of problem from a launch.

    Attributes:
        patterns: For each role, a regular expression of the names that kernels give it.
        keywords: The roles that top_configs accepts as keywords, besides the problem's fields.
        is_signature: Whether a kernel with these matches computes this operation.
        infer_fields: The fields of the problem. Raises InferenceError.
    """

    problem_type: Any
    patterns: Mapping[str, str]
    keywords: Collection[str]
    is_signature: Callable[[NamesByRole], bool]
    infer_fields: Callable[[Arguments], dict[str, Any]]
