"""The harnesses. Each has one folder, which holds its tools, its wording and its log reader."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
