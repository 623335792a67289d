"""The shipped GPUs, such as `gpus.mi300x`. Each access gives a new hardware_t, which the caller may change."""

from . import origami as _core


def __dir__() -> list[str]:
    return [name.replace("-", "_") for name in _core.gpu_names()]


def __getattr__(name: str) -> _core.hardware_t:
    try:
        return _core.find_gpu(name)
    except ValueError as error:
        raise AttributeError(str(error)) from None
