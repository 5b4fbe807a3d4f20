import pytest

from dsh_gc.dsh.variants import deepseek_target


@pytest.mark.parametrize(
    ("size", "target"),
    [
        ((1920, 1080), (1708, 961)),
        ((2048, 2048), (1302, 1302)),
        ((800, 6000), (461, 3458)),
        ((160, 120), (160, 120)),
        ((8000, 40), (4096, 20)),
    ],
)
def test_the_default_route_scales_as_dsh_does(size, target):
    assert deepseek_target(*size) == target
