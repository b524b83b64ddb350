import subprocess
import sys

import pytest

AT_THE_END_OF_MEMORY = """
import ctypes, mmap, numpy as np
from toolsight.stream.video.frame import Frame
size = 500 * 333 * 3
end = -(-size // mmap.PAGESIZE) * mmap.PAGESIZE
memory = np.frombuffer(mmap.mmap(-1, end + mmap.PAGESIZE), np.uint8)
assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(memory.ctypes.data + end), mmap.PAGESIZE, 0) == 0
memory[:end] = 200
assert abs(Frame.from_rgb(memory[end - size : end].reshape(333, 500, 3)).to_rgb().mean() - 200) < 2
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs mprotect")
def test_no_byte_is_read_beyond_a_picture():
    assert subprocess.run([sys.executable, "-c", AT_THE_END_OF_MEMORY]).returncode == 0
