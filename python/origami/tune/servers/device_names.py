"""The device names that appear in the file names of vLLM and SGLang."""

import re
from collections.abc import Sequence

import origami

# Some drivers report these products under a second name, so they get a file for each.
_SECOND_NAMES = {
    "mi350x": "AMD_Instinct_MI350_OAM",
    "mi355x": "AMD_Instinct_MI355_OAM",
}
# vLLM names AMD GPUs by PCI device ID, which several products share.
_VLLM_NAMES = {
    **dict.fromkeys(("rx7900xtx", "rx7900xt", "rx7900gre", "rx7900m"), "AMD_Radeon_RX7900XTX"),
    **dict.fromkeys(("rx9070xt", "rx9070", "rx9070gre"), "AMD_Radeon_RX9070XT"),
    **dict.fromkeys(("radeon890m", "radeon880m"), "AMD_Radeon_890M"),
    **dict.fromkeys(("radeon8060s", "radeon8050s"), "AMD_Radeon_8060S"),
    "r9700": "AMD_Radeon_R9700",
}


def get_device_names(gpu: origami.hardware_t, explicit_names: Sequence[str], is_vllm: bool) -> list[str]:
    """`explicit_names` replace the defaults, and may have the spaces that the driver reports."""
    default_name = (is_vllm and _VLLM_NAMES.get(gpu.name)) or origami.get_device_name(gpu)
    names = explicit_names or [name for name in (default_name, _SECOND_NAMES.get(gpu.name)) if name]
    if not names:
        raise ValueError(
            f"the server's device name for {gpu.name} is not known; pass --device-name with the name in the server's "
            "'Config file not found' message"
        )
    return list(dict.fromkeys(re.sub(r"[\s/]+", "_", name.strip()) for name in names))
