"""Takes 50 MiB into a deployed stack and out again. test/deploy runs it."""

import io
import random

from ringkv import RingKV

value = random.Random(1).randbytes(50 << 20)
copy = io.BytesIO()
with RingKV() as kv:
    kv.put("by-python", io.BytesIO(value))
    kv.download("by-python", copy)
    kv.delete("by-python")
print(f"{copy.tell()} bytes, intact: {str(copy.getvalue() == value).lower()}")
