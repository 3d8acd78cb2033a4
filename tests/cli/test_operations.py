import pytest
from harness import ARCHITECTURES, KERNELS, assert_exit


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_source_constructs_are_their_portable_operations(shop, arch):
    assert_exit(shop.run("check", KERNELS / "operations.check", shop.compile(KERNELS / "operations.cu", arch)), 0)
