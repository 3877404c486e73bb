"""Private, real servers on loopback for the tests, the demo and the benchmarks.

```python
with Lab() as lab:
    site = lab.new_wordpress(prefix="shop_")
    site.add_plugin("forms", version="2.10")
    print(lab.sshd.destination, site.path)
```

Tests take them as fixtures: see `fixtures.py`.
"""

from tests.lab.lab import Lab
from tests.lab.processes import LabError, MissingProgram

__all__ = ["Lab", "LabError", "MissingProgram"]
