"""Dogs herd a flock, and an observer recognises what is going on from positions alone."""

import lazy_loader

# The names are in `__init__.pyi`, where editors find them, and each is loaded on first use: Mesa
# and pandas take a second to import, and the markers need neither.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
