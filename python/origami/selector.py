"""The selectors of AMD's Origami. PyTorch Inductor calls OrigamiMatmulSelector."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, SupportsInt

from . import origami as _core
from ._torch import ShortNames, get_data_type, get_hardware, get_short_name, get_transposes
from ._triton import DEFAULT_READER

_Profile = Sequence[_core.profile_entry_t] | None


class _Selector:
    """Selects a config, then its grid, then its workgroup mapping."""

    dtype_to_str: ClassVar[Mapping[Any, str]] = ShortNames()

    def __init__(
        self,
        problem: _core.problem_t,
        device: Any,
        config_gen: Iterable[Any],
        model: _core.model_t,
        streamk: bool,
        profile: _Profile,
    ) -> None:
        self._problem = problem
        self._hardware = hardware = get_hardware(device)
        choice = _core._triton_choice_t(problem, hardware, DEFAULT_READER, config_gen, model, streamk, profile)
        self._choice = choice
        self._result, self._grid, self._workgroup_mapping = choice.result, choice.grid, choice.mapping

    @cached_property
    def _configs(self) -> list[_core.config_t]:
        """Inductor truncates their ranking before it removes duplicates, so each tile is listed once."""
        return self._choice.list_best_per_tile()

    @cached_property
    def mi_dtype(self) -> str:
        """The name of the narrower input type."""
        return self._choice.get_narrower_type().short_name

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_configs": self._configs, "mi_dtype": self.mi_dtype, "_choice": None}

    def __repr__(self) -> str:
        tile = f"{self.macrotile_m}x{self.macrotile_n}x{self.macrotile_k}"
        return f"<{type(self).__name__}: tile {tile}, grid {self.grid_size}, wgm {self.wgm} on {self._hardware.name}>"

    @property
    def macrotile_m(self) -> int:
        """BLOCK_M."""
        return self._result.config.mt.m

    @property
    def macrotile_n(self) -> int:
        """BLOCK_N."""
        return self._result.config.mt.n

    @property
    def macrotile_k(self) -> int:
        """BLOCK_K."""
        return self._result.config.mt.k

    @property
    def occupancy(self) -> int:
        """The selected config's waves_per_eu, unchanged."""
        return self._result.config.occupancy

    @property
    def config_index(self) -> int:
        """The index in `config_gen` of the selected config, or of the config that its tile was derived from."""
        return self._result.config.index

    @property
    def wgm(self) -> int:
        """GROUP_M, at least 1."""
        return self._workgroup_mapping.wgm

    @property
    def wgmxcc(self) -> int:
        """The XCDs to remap workgroups over; 1 for no remapping."""
        return self._workgroup_mapping.wgmxcc

    @property
    def wgmxccchunk(self) -> int:
        """Consecutive workgroups that each XCD receives; 0 for one contiguous range each."""
        return self._workgroup_mapping.wgmxccchunk

    @property
    def number_of_cus(self) -> int:
        """The GPU's compute units."""
        return self._hardware.N_CU

    @property
    def grid_size(self) -> int:
        """Workgroups to launch."""
        return self._grid


class OrigamiMatmulSelector(_Selector):
    """Selects the tile, grid and workgroup mapping of a Triton GEMM, out[m, n] = a[m, k] @ b[k, n].

    If no config can run, it halves their tiles until one can. If that fails too, it returns the smallest tile.

    Args:
        config_gen: Objects such as triton.Config, read as by `read_triton_config`. GROUP_M is ignored: `wgm` gives it.
        a_dtype, b_dtype, out_dtype: torch dtypes, or names such as "f4".
        device: A torch.device, or a hardware_t.
        a_stride, b_stride: As `Tensor.stride()` returns them. By default, k is contiguous in both operands.
        mx_block_size: Elements along k that share one scale; 0 for none.
        streamk: Whether the kernel can share tiles between workgroups, and so run on any grid.
        profile: Fitted constants, from `read_profile`. By default, the file that ORIGAMI_PROFILE names.
    """

    def __init__(
        self,
        config_gen: Iterable[Any],
        m: SupportsInt,
        n: SupportsInt,
        k: SupportsInt,
        a_dtype: Any,
        b_dtype: Any,
        out_dtype: Any,
        device: Any,
        a_stride: Sequence[Any] | None = None,
        b_stride: Sequence[Any] | None = None,
        batch: SupportsInt = 1,
        mx_block_size: int = 0,
        streamk: bool = False,
        *,
        profile: _Profile = None,
    ) -> None:
        self.streamk = streamk
        m, n, k = int(m), int(n), int(k)
        problem = _core.problem_t()
        problem.size = _core.dim3_t(m, n, k)
        problem.batch = int(batch)
        a_is_k_major, problem.lda = _read_strides("a", a_stride, -1, m, k)
        b_is_k_major, problem.ldb = _read_strides("b", b_stride, -2, n, k)
        problem.a_transpose, problem.b_transpose = get_transposes(a_is_k_major, b_is_k_major)
        problem.a_dtype, problem.b_dtype = _get_amd_type(a_dtype), _get_amd_type(b_dtype)
        problem.c_dtype = problem.d_dtype = problem.mi_dtype = _get_amd_type(out_dtype)
        problem.a_mx_block_size = problem.b_mx_block_size = mx_block_size
        super().__init__(problem, device, config_gen, _core.model_t.gemm, bool(streamk), profile)

    @property
    def split_k(self) -> int:
        """The selected config's SPLIT_K, at least 1."""
        return max(self._result.config.split_k, 1)

    @property
    def even_k(self) -> bool:
        """Whether BLOCK_K times SPLIT_K divides k, so that the kernel needs no mask along k."""
        return self._problem.size.k % (self.macrotile_k * self.split_k) == 0


class OrigamiAttentionSelector(_Selector):
    """Selects the tile of a Triton attention kernel: BLOCK_M query rows by BLOCK_N keys.

    This is AMD's interface, which has no mask and does not pass `kv_heads` to the model; attention_problem_t has both.
    The other arguments are as for OrigamiMatmulSelector.
    """

    def __init__(
        self,
        config_gen: Iterable[Any],
        q_seq_len: SupportsInt,
        kv_seq_len: SupportsInt,
        head_dim: SupportsInt,
        q_heads: SupportsInt,
        kv_heads: SupportsInt,
        dtype: Any,
        device: Any,
        batch: SupportsInt = 1,
        *,
        profile: _Profile = None,
    ) -> None:
        self._q_seq_len, self._kv_seq_len, self._head_dim = int(q_seq_len), int(kv_seq_len), int(head_dim)
        self._q_heads, self._kv_heads, self._batch = int(q_heads), int(kv_heads), int(batch)
        self._dtype_str = get_short_name(dtype)
        problem = _core.problem_t(
            size=(self._q_seq_len, self._kv_seq_len, self._head_dim),
            batch=self._batch,
            q_heads=self._q_heads,
            **dict.fromkeys(("a_dtype", "b_dtype", "c_dtype", "d_dtype", "mi_dtype"), self._dtype_str),
        )
        super().__init__(problem, device, config_gen, _core.model_t.attention, True, profile)


def _get_amd_type(dtype: Any) -> _core.data_type_t:
    return get_data_type(get_short_name(dtype))


def _read_strides(operand: str, strides: Sequence[Any] | None, k_axis: int, outer: int, k: int) -> tuple[bool, int]:
    """Returns whether k is contiguous, and the leading dimension (0 if packed). `outer` is the other axis's extent."""
    if strides is None:
        return True, 0
    if len(strides) < 2 or (strides[-1] != 1 and strides[-2] != 1):
        raise ValueError(f"one of the last two strides of {operand} must be 1, but its strides are {tuple(strides)}")
    is_k_major = bool(strides[k_axis] == 1)
    leading_dimension = int(strides[-3 - k_axis] if is_k_major else strides[k_axis])
    return is_k_major, leading_dimension if leading_dimension > (k if is_k_major else outer) else 0
